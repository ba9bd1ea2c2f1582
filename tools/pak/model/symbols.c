#include "model/symbols.h"

#include "model/addr2line.h"
#include "model/binary.h"
#include "util/memory.h"

#include <inttypes.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

/* Each holds a descriptor, and a binary's debug information. */
enum { MOST_TOOLS = 8 };

struct binary {
    char const *path; /* "" stands for all code in no known binary */
    char const *build_id;
    struct binary *original; /* the first usable copy of it, which may be itself */
    char const *why;         /* it cannot be asked; NULL if it can */
    struct pak_addr2line tool;
    void *locations; /* a tree, by offset */
};

struct pak_symbols {
    struct pak_pool pool;
    void *binaries;                   /* a tree, by build id and path */
    void *originals;                  /* a tree of some of them, by build id */
    struct binary *asked[MOST_TOOLS]; /* those whose tools were started last */
    size_t tools_started;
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

/* Pooled texts are equal only if their addresses are. */
static int compare_build_ids(void const *left, void const *right)
{
    uintptr_t const a = (uintptr_t)((struct binary const *)left)->build_id;
    uintptr_t const b = (uintptr_t)((struct binary const *)right)->build_id;
    return (a > b) - (a < b);
}

static int compare_binaries(void const *left, void const *right)
{
    int const order = compare_build_ids(left, right);
    return order
               ? order
               : strcmp(((struct binary const *)left)->path, ((struct binary const *)right)->path);
}

/* The tree's item that equals this one, which is added if there is none. */
static void *add_to_tree(void *item, void **tree, int (*compare)(void const *, void const *))
{
    void *const *const node = tsearch(item, tree, compare);
    if (!node)
        pak_out_of_memory();
    return *node;
}

/* The members of an ensemble may each have a copy of one executable. */
static struct binary *find_binary(struct pak_symbols *symbols, char const *path,
                                  char const *build_id)
{
    struct binary const wanted = {.path = keep(symbols, path), .build_id = keep(symbols, build_id)};
    struct binary *const *const found = tfind(&wanted, &symbols->binaries, compare_binaries);
    if (found)
        return (*found)->original;
    struct binary *const binary = pak_allocate(1, sizeof *binary);
    *binary = wanted;
    add_to_tree(binary, &symbols->binaries, compare_binaries);
    binary->why = path[0] ? keep_and_free(symbols, pak_binary_mismatch(path, build_id))
                          : "the rank's files do not say which binary made the call";
    binary->original = binary->why || !build_id[0]
                           ? binary
                           : add_to_tree(binary, &symbols->originals, compare_build_ids);
    return binary->original;
}

static void start_tool(struct pak_symbols *symbols, struct binary *binary)
{
    struct binary **const oldest = &symbols->asked[symbols->tools_started++ % MOST_TOOLS];
    if (*oldest)
        pak_addr2line_stop(&(*oldest)->tool);
    *oldest = binary;
    int const error = pak_addr2line_start(&binary->tool, binary->path);
    if (error)
        binary->why = keep_and_free(
            symbols, pak_format("addr2line cannot be run (%s); install binutils", strerror(error)));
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
    if (!binary->why && !binary->tool.pid)
        start_tool(symbols, binary);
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
    return add_to_tree(location, &binary->locations, compare_offsets);
}

struct pak_symbols *pak_symbols_new(void)
{
    return pak_allocate(1, sizeof(struct pak_symbols));
}

static void leave_alone(void *binary)
{
    (void)binary;
}

static void free_binary(void *item)
{
    struct binary *const binary = item;
    pak_addr2line_stop(&binary->tool);
    tdestroy(binary->locations, free);
    free(binary);
}

void pak_symbols_free(struct pak_symbols *symbols)
{
    if (!symbols)
        return;
    tdestroy(symbols->originals, leave_alone);
    tdestroy(symbols->binaries, free_binary);
    pak_pool_free(&symbols->pool);
    free(symbols);
}
