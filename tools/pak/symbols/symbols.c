#include "symbols/symbols.h"

#include "format/read_memory.h"
#include "symbols/addr2line.h"
#include "symbols/binary.h"

#include <inttypes.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

struct binary {
    char const *path; /* "" stands for all code in no known binary */
    char const *build_id;
    char const *why; /* it cannot be asked; NULL if it can */
    struct pak_addr2line tool;
    void *locations; /* a tree, by offset */
};

struct pak_symbols {
    struct pak_pool pool;
    struct binary *binaries;
    size_t binary_count;
};

static char const *keep(struct pak_symbols *symbols, char const *text)
{
    return pak_pool_keep(&symbols->pool, text, strlen(text));
}

static char const *keep_and_free(struct pak_symbols *symbols, char *text)
{
    char const *const kept = text ? keep(symbols, text) : NULL;
    free(text);
    return kept;
}

static char *start_tool(struct binary *binary)
{
    if (!binary->path[0])
        return pak_format("the rank's files do not say which binary made the call");
    char *const mismatch = pak_binary_mismatch(binary->path, binary->build_id);
    int const error = mismatch ? 0 : pak_addr2line_start(&binary->tool, binary->path);
    return error ? pak_format("addr2line cannot be run (%s); install binutils", strerror(error))
                 : mismatch;
}

static struct binary *find_binary(struct pak_symbols *symbols, char const *path,
                                  char const *build_id)
{
    path = keep(symbols, path);
    build_id = keep(symbols, build_id);
    for (size_t i = 0; i < symbols->binary_count; i++)
        if (symbols->binaries[i].path == path && symbols->binaries[i].build_id == build_id)
            return &symbols->binaries[i];
    struct binary *const binary = PAK_APPEND(symbols->binaries, symbols->binary_count);
    *binary = (struct binary){.path = path, .build_id = build_id};
    binary->why = keep_and_free(symbols, start_tool(binary));
    return binary;
}

static char const *last_part(char const *path)
{
    char const *const slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

static bool is_fortran(char const *file)
{
    char const *const dot = strrchr(last_part(file), '.');
    return dot && (dot[1] == 'f' || dot[1] == 'F');
}

/* addr2line demangles C++ but not Fortran. To be freed. */
static char *readable_name(char const *name, char const *file)
{
    char const *mark = strstr(name, "_MOD_"); /* GNU: __module_MOD_procedure */
    if (mark && strncmp(name, "__", 2) == 0 && mark > name + 2)
        return pak_format("%.*s::%s", (int)(mark - name - 2), name + 2, mark + strlen("_MOD_"));
    if (strcmp(name, "MAIN__") == 0)
        return pak_format("main program");
    int const length = (int)strlen(name);
    bool const decorated = is_fortran(file) && length > 1 && name[length - 1] == '_';
    return pak_format("%.*s", length - decorated, name);
}

/* "FILE:LINE", where either may be question marks and " (discriminator N)" may follow. */
static void take_answer(struct pak_symbols *symbols, struct pak_location *location, char *answer)
{
    char *const file = strchr(answer, '\n') + 1;
    file[-1] = '\0';
    char *const colon = strrchr(file, ':');
    int64_t const line = colon ? strtoll(colon + 1, NULL, 10) : 0;
    if (colon)
        *colon = '\0';
    if (line > 0 && strcmp(file, "??") != 0) {
        location->file = keep(symbols, file);
        location->line = line;
    }
    if (strcmp(answer, "??") != 0)
        location->function = keep_and_free(symbols, readable_name(answer, file));
}

static char *describe(struct pak_location const *location)
{
    char *const place = location->line > 0
                            ? pak_format("%s:%" PRId64, last_part(location->file), location->line)
                            : pak_format("%s%s0x%" PRIx64, last_part(location->binary),
                                         location->binary[0] ? "+" : "", location->offset);
    if (!location->function[0])
        return place;
    char *const text = pak_format("%s (%s)", location->function, place);
    free(place);
    return text;
}

static struct pak_location resolve(struct pak_symbols *symbols, struct binary *binary,
                                   int64_t offset)
{
    struct pak_location location = {.function = "",
                                    .file = "",
                                    .line = PAK_NO_NUMBER,
                                    .binary = binary->path,
                                    .offset = offset,
                                    .why = ""};
    /* The return address may belong to the next line; the byte before it is in the call. */
    char *const answer = pak_addr2line_ask(&binary->tool, (uint64_t)offset - 1);
    if (answer)
        take_answer(symbols, &location, answer);
    else if (!binary->why)
        binary->why = keep_and_free(symbols, pak_format("addr2line fails on %s", binary->path));
    free(answer);
    if (binary->why)
        location.why = binary->why;
    else if (location.line < 0)
        location.why = keep_and_free(
            symbols, pak_format("%s has no debug information; build it with -g", binary->path));
    location.text = keep_and_free(symbols, describe(&location));
    return location;
}

static int compare_offsets(void const *left, void const *right)
{
    int64_t const a = ((struct pak_location const *)left)->offset;
    int64_t const b = ((struct pak_location const *)right)->offset;
    return (a > b) - (a < b);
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
    struct binary *const binary = find_binary(symbols, module->path, module->build_id);
    struct pak_location const wanted = {.offset = site - module->base};
    struct pak_location *const *const found = tfind(&wanted, &binary->locations, compare_offsets);
    if (found)
        return *found;
    struct pak_location *const location = pak_allocate(1, sizeof *location);
    *location = resolve(symbols, binary, wanted.offset);
    if (!tsearch(location, &binary->locations, compare_offsets))
        pak_out_of_memory();
    return location;
}

struct pak_symbols *pak_symbols_new(void)
{
    return pak_allocate(1, sizeof(struct pak_symbols));
}

void pak_symbols_free(struct pak_symbols *symbols)
{
    if (!symbols)
        return;
    for (size_t i = 0; i < symbols->binary_count; i++) {
        pak_addr2line_stop(&symbols->binaries[i].tool);
        tdestroy(symbols->binaries[i].locations, free);
    }
    free(symbols->binaries);
    pak_pool_free(&symbols->pool);
    free(symbols);
}
