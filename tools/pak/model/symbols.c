#include "model/symbols.h"

#include "model/binary.h"
#include "util/memory.h"
#include "util/numbering.h"

#include <stdlib.h>

/* Few binaries stay open, since each holds descriptors and its debug information. */
enum { MOST_OPEN = 8 };

struct file {
    char const *path; /* "" stands for all code in no known binary */
    char const *build_id;
    size_t original; /* the first usable copy of it, which may be itself */
    char *why;       /* why it cannot be used; NULL if it can */
    struct pak_binary binary;
};

struct pak_symbols {
    struct pak_pool pool;
    struct pak_numbering paths; /* with their build ids; numbers the files */
    struct file *files;
    struct pak_numbering build_ids; /* numbers the originals */
    size_t *originals;
    struct pak_numbering offsets; /* with their files; numbers the locations */
    struct pak_location const **locations;
    size_t opened[MOST_OPEN]; /* the files that were opened last */
    size_t open_count;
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
    *file = (struct file){.path = path, .build_id = build_id, .original = index};
    file->why = path[0] ? pak_binary_open(&file->binary, path, build_id)
                        : pak_format("the rank's files do not say which binary made the call");
    pak_binary_close(&file->binary);
    if (file->why || !build_id[0])
        return index;
    size_t id = 0;
    if (pak_number(&symbols->build_ids, &(struct pak_key){.texts = {build_id}}, &id)) {
        symbols->originals = pak_grow(symbols->originals, id, sizeof *symbols->originals);
        symbols->originals[id] = index;
    }
    return file->original = symbols->originals[id];
}

static struct pak_location const *look_up(struct pak_symbols *symbols, size_t index, int64_t offset)
{
    struct file *const file = &symbols->files[index];
    if (!file->why && !file->binary.module) {
        size_t *const oldest = &symbols->opened[symbols->open_count++ % MOST_OPEN];
        if (symbols->open_count > MOST_OPEN)
            pak_binary_close(&symbols->files[*oldest].binary);
        *oldest = index;
        file->why = pak_binary_open(&file->binary, file->path, file->build_id);
    }
    struct pak_location const place = {.function = "",
                                       .file = "",
                                       .line = PAK_NO_NUMBER,
                                       .binary = file->path,
                                       .offset = offset,
                                       .why = file->why ? file->why : ""};
    return pak_binary_locate(&file->binary, place, &symbols->pool);
}

struct pak_location const *pak_symbols_locate(struct pak_symbols *symbols,
                                              struct pak_read_totals const *totals, int64_t site)
{
    static struct pak_read_module const no_module = {.path = "", .build_id = ""};
    if (site < 0)
        return NULL;
    struct pak_read_module const *module = pak_totals_module(totals, site);
    if (!module || !module->path[0] || module->base > site)
        module = &no_module;
    size_t const file = find_file(symbols, module->path, module->build_id);
    struct pak_key const key = {.numbers = {(int64_t)file, site - module->base}};
    size_t index = 0;
    if (pak_number(&symbols->offsets, &key, &index)) {
        symbols->locations = pak_grow(symbols->locations, index, sizeof(void *));
        symbols->locations[index] = look_up(symbols, file, site - module->base);
    }
    return symbols->locations[index];
}

struct pak_symbols *pak_symbols_new(void)
{
    return pak_allocate(1, sizeof(struct pak_symbols));
}

void pak_symbols_free(struct pak_symbols *symbols)
{
    if (!symbols)
        return;
    for (size_t i = 0; i < symbols->paths.count; i++) {
        pak_binary_close(&symbols->files[i].binary);
        free(symbols->files[i].why);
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
