#include "model/symbols.h"

#include "model/binaries.h"
#include "util/memory.h"
#include "util/numbering.h"
#include "util/numbers.h"
#include "util/sort.h"

#include <stdlib.h>
#include <unistd.h>

/* Each open binary holds descriptors and its debug information. */
enum { MOST_OPEN = 256, DESCRIPTORS_EACH = 4 };

struct file {
    char const *path; /* "" stands for all code in no known binary */
    char const *build_id;
    enum pak_code_kind kind;
    char *found;     /* where it is on this machine */
    size_t original; /* the first usable copy of it, which may be itself */
    char *why;       /* why it cannot be used; NULL if it can */
    struct pak_binary binary;
    size_t last_use; /* the number of its latest location */
};

struct pak_symbols {
    struct pak_pool pool;
    struct pak_numbering paths; /* with their build ids; numbers the files */
    struct file *files;
    struct pak_numbering build_ids; /* numbers the originals */
    size_t *originals;
    struct pak_numbering offsets; /* with their files; numbers the locations */
    struct pak_location const **locations;
    size_t opened[MOST_OPEN]; /* the files that are open */
    size_t open_count;
    size_t most_open;
};

/* Files with one build id count as one, as an ensemble's members may each have their own copy. */
static size_t find_file(struct pak_symbols *symbols, char const *path, char const *build_id)
{
    path = pak_pool_text(&symbols->pool, path);
    build_id = pak_pool_text(&symbols->pool, build_id);
    size_t index = 0;
    if (!pak_number(&symbols->paths, &(struct pak_key){.texts = {path, build_id}}, &index))
        return symbols->files[index].original;
    symbols->files = pak_grow(symbols->files, index, sizeof *symbols->files);
    struct file *const file = &symbols->files[index];
    *file = (struct file){
        .path = path, .build_id = build_id, .kind = pak_binary_kind(path), .original = index};
    if (path[0])
        file->why = pak_binaries_find(path, build_id, &file->found);
    else
        file->why = pak_format("the rank's files do not say which binary made the call");
    if (file->why || !build_id[0])
        return index;
    size_t id = 0;
    if (pak_number(&symbols->build_ids, &(struct pak_key){.texts = {build_id}}, &id)) {
        symbols->originals = pak_grow(symbols->originals, id, sizeof *symbols->originals);
        symbols->originals[id] = index;
    }
    return file->original = symbols->originals[id];
}

/* When too many are open, the one that has been unused longest makes way. */
static void open_file(struct pak_symbols *symbols, size_t index)
{
    struct file *const files = symbols->files;
    size_t *slot = symbols->opened;
    if (symbols->open_count < symbols->most_open) {
        slot += symbols->open_count++;
    } else {
        for (size_t i = 1; i < symbols->open_count; i++)
            if (files[symbols->opened[i]].last_use < files[*slot].last_use)
                slot = &symbols->opened[i];
        pak_binary_close(&files[*slot].binary);
    }
    *slot = index;
    files[index].why =
        pak_binary_open(&files[index].binary, files[index].found, files[index].build_id);
}

static struct pak_location const *look_up(struct pak_symbols *symbols, size_t index, int64_t offset,
                                          bool wants_line)
{
    struct file *const file = &symbols->files[index];
    if (!file->why && !file->binary.module)
        open_file(symbols, index);
    file->last_use = symbols->offsets.count;
    struct pak_location const place = {.function = "",
                                       .file = "",
                                       .source = "",
                                       .line = PAK_NO_NUMBER,
                                       .binary = file->path,
                                       .build_id = file->build_id,
                                       .offset = offset,
                                       .kind = file->kind,
                                       .why = file->why ? file->why : ""};
    return pak_binary_locate(&file->binary, place, wants_line, &symbols->pool);
}

static struct pak_location const *locate(struct pak_symbols *symbols, char const *path,
                                         char const *build_id, int64_t offset, bool is_site)
{
    size_t const file = find_file(symbols, path, build_id);
    /* Lines within MPI or the C library would help nobody, and their debug files are large. */
    bool const wants_line = is_site || symbols->files[file].kind <= PAK_CODE_LIBRARY;
    size_t index = 0;
    if (pak_number(&symbols->offsets,
                   &(struct pak_key){.numbers = {(int64_t)file, offset, wants_line}}, &index)) {
        symbols->locations = pak_grow(symbols->locations, index, sizeof(void *));
        symbols->locations[index] = look_up(symbols, file, offset, wants_line);
    }
    return symbols->locations[index];
}

struct pak_location const *pak_symbols_locate(struct pak_symbols *symbols,
                                              struct pak_read_totals const *totals, int64_t site)
{
    return pak_symbols_locate_in(symbols, pak_totals_module(totals, site), site);
}

struct pak_location const *pak_symbols_locate_in(struct pak_symbols *symbols,
                                                 struct pak_read_module const *module, int64_t site)
{
    if (site < 0)
        return NULL;
    return pak_module_places(module, site)
               ? locate(symbols, module->path, module->build_id, site - module->base, true)
               : locate(symbols, "", "", site, true);
}

static struct pak_location const *
locate_in_script(struct pak_symbols *symbols, struct pak_read_binary const *script, int64_t line)
{
    char const *const path = pak_pool_text(&symbols->pool, script->path);
    char const *const function = pak_pool_text(&symbols->pool, script->function);
    size_t index = 0;
    if (pak_number(&symbols->offsets, &(struct pak_key){{path, function}, {line}}, &index)) {
        struct pak_location const place = {.function = function,
                                           .file = path,
                                           .source = path,
                                           .line = pak_max(line, 1),
                                           .binary = path,
                                           .build_id = "",
                                           .offset = PAK_NO_NUMBER,
                                           .kind = pak_binary_kind(path),
                                           .why = ""};
        symbols->locations = pak_grow(symbols->locations, index, sizeof(void *));
        symbols->locations[index] =
            pak_binary_locate(&(struct pak_binary){0}, place, false, &symbols->pool);
    }
    return symbols->locations[index];
}

struct pak_location const *pak_symbols_locate_frame(struct pak_symbols *symbols,
                                                    struct pak_read_totals const *totals,
                                                    struct pak_read_frame frame)
{
    struct pak_read_binary const *const binary =
        PAK_FIND(totals->binaries, totals->binary_count, &frame.binary, pak_order_int64s);
    if (binary && binary->function[0])
        return locate_in_script(symbols, binary, frame.offset);
    return binary ? locate(symbols, binary->path, binary->build_id, frame.offset, false)
                  : locate(symbols, "", "", frame.offset, false);
}

struct pak_symbols *pak_symbols_new(void)
{
    struct pak_symbols *const symbols = pak_allocate(1, sizeof *symbols);
    symbols->most_open = (size_t)pak_clamp(sysconf(_SC_OPEN_MAX) / DESCRIPTORS_EACH, 1, MOST_OPEN);
    return symbols;
}

void pak_symbols_free(struct pak_symbols *symbols)
{
    if (!symbols)
        return;
    for (size_t i = 0; i < symbols->paths.count; i++) {
        pak_binary_close(&symbols->files[i].binary);
        free(symbols->files[i].why);
        free(symbols->files[i].found);
    }
    pak_numbering_free(&symbols->paths);
    pak_numbering_free(&symbols->build_ids);
    pak_numbering_free(&symbols->offsets);
    free(symbols->files);
    free(symbols->originals);
    free(symbols->locations);
    pak_pool_free(&symbols->pool);
    free(symbols);
}
