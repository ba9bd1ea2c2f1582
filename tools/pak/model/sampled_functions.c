#include "model/sampled_functions.h"

#include "model/frame_rules.h"
#include "util/memory.h"
#include "util/sort.h"
#include "util/text.h"

#include <inttypes.h>
#include <stdlib.h>

enum { MOST_PARTS = 16 };

static struct pak_sampled_function described(enum pak_code_kind kind, char const *binary)
{
    return (struct pak_sampled_function){
        .source = "", .binary = binary, .kind = kind, .why = "", .build_id = ""};
}

/* Takes over the name. `home` tells functions of one name apart. */
static size_t number_of(struct pak_sampled_functions *functions, char *name, char const *home,
                        struct pak_sampled_function function)
{
    function.name = pak_pool_take(&functions->pool, name);
    struct pak_key const key = {.texts = {function.name, pak_pool_text(&functions->pool, home)}};
    size_t number = 0;
    if (pak_number(&functions->identities, &key, &number))
        *PAK_APPEND(functions->all, functions->count) = function;
    return number;
}

/* For a function that is known by its name alone. */
static size_t number_of_name(struct pak_sampled_functions *functions, char *name,
                             enum pak_code_kind kind)
{
    return number_of(functions, name, "", described(kind, ""));
}

size_t pak_sampled_function_for(struct pak_sampled_functions *functions, enum pak_code_kind kind)
{
    char const *const name = kind == PAK_CODE_MPI ? "MPI" : kind == PAK_CODE_PAK ? "pak" : "OpenMP";
    return number_of_name(functions, pak_format("[%s]", name), kind);
}

size_t pak_sampled_unknown_callers(struct pak_sampled_functions *functions)
{
    return number_of_name(functions, pak_format("[unknown callers]"), PAK_CODE_OWN);
}

static size_t number_of_nameless(struct pak_sampled_functions *functions,
                                 struct pak_location const *place, int64_t start)
{
    char const *const file = basename(place->binary);
    /* The kernel's "[vdso]" is no file, so there is nothing to say about its names. */
    if (!file[0] || file[0] == '[')
        return number_of_name(functions, pak_format("%s", file[0] ? file : "[unknown]"),
                              place->kind);
    struct pak_sampled_function function = described(place->kind, place->binary);
    function.why =
        place->why[0] ? place->why : pak_phrase("%s has no symbols for them", place->binary);
    function.build_id = place->build_id[0] ? place->build_id : place->binary;
    char *const name =
        start >= 0 ? pak_format("%s+0x%" PRIx64, file, start) : pak_format("[%s]", file);
    return number_of(functions, name, function.build_id, function);
}

static char const *file_of(struct pak_sampled_function const *function)
{
    return function->source[0] ? function->source : function->binary;
}

static size_t identify(struct pak_sampled_functions *functions, struct pak_location const *place,
                       int64_t start)
{
    bool const may_be_call = place->kind == PAK_CODE_MPI || place->kind == PAK_CODE_PAK;
    char const *const call = pak_mpi_call_at(place);
    if (call)
        return number_of_name(functions, pak_format("%s", call), PAK_CODE_MPI);
    if (may_be_call || place->kind == PAK_CODE_OPENMP)
        return pak_sampled_function_for(functions, place->kind);
    if (!place->name[0])
        return number_of_nameless(functions, place, start);
    struct pak_sampled_function function = described(place->kind, place->binary);
    function.source = place->source;
    return number_of(functions, pak_format("%s", place->name), file_of(&function), function);
}

size_t pak_sampled_function_at(struct pak_sampled_functions *functions,
                               struct pak_location const *place, int64_t start)
{
    size_t number = 0;
    if (pak_number(&functions->places, &(struct pak_key){{(char const *)place}, {start}},
                   &number)) {
        functions->of_place = pak_grow(functions->of_place, number, sizeof *functions->of_place);
        functions->of_place[number] = identify(functions, place, start);
    }
    return functions->of_place[number];
}

char *pak_sampled_function_label(struct pak_sampled_function const *function, int parts)
{
    char const *const file = file_of(function);
    if (parts == 0 || !file[0])
        return pak_format("%s", function->name);
    char const *tail = file + strlen(file);
    while (tail > file && (tail[-1] != '/' || --parts > 0))
        tail--;
    return pak_format("%s (%s)", function->name, tail);
}

struct namesake {
    char const *name;
    struct pak_sampled_function *function;
};

PAK_DEFINE_ORDER(by_name, namesake, PAK_BY_TEXT(name))

/* Returns whether the labels all differ. */
static bool label_namesakes(struct namesake const *namesakes, size_t count, int parts,
                            struct pak_pool *pool)
{
    struct pak_numbering labels = {0};
    for (size_t i = 0, number = 0; i < count; i++) {
        struct pak_sampled_function *const function = namesakes[i].function;
        function->label = pak_pool_take(pool, pak_sampled_function_label(function, parts));
        function->parts = parts;
        pak_number(&labels, &(struct pak_key){.texts = {function->label}}, &number);
    }
    bool const differ = labels.count == count;
    pak_numbering_free(&labels);
    return differ;
}

void pak_sampled_functions_label(struct pak_sampled_functions *functions)
{
    struct namesake *const sorted = pak_allocate(functions->count, sizeof *sorted);
    for (size_t i = 0; i < functions->count; i++)
        sorted[i] = (struct namesake){functions->all[i].name, &functions->all[i]};
    PAK_SORT(sorted, functions->count, by_name);
    for (size_t first = 0, end = 0; first < functions->count; first = end) {
        while (end < functions->count && sorted[end].name == sorted[first].name)
            end++;
        for (int parts = 0; parts <= MOST_PARTS; parts++)
            if (label_namesakes(sorted + first, end - first, parts, &functions->pool))
                break;
    }
    free(sorted);
}

void pak_sampled_functions_free(struct pak_sampled_functions *functions)
{
    free(functions->all);
    free(functions->of_place);
    pak_numbering_free(&functions->identities);
    pak_numbering_free(&functions->places);
    pak_pool_free(&functions->pool);
}
