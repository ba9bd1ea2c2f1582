#include "model/sample_tree.h"

#include "model/frame_rules.h"
#include "util/memory.h"
#include "util/numbers.h"
#include "util/sort.h"

#include <fnmatch.h>
#include <stdlib.h>

#define NO_FUNCTION SIZE_MAX

struct builder {
    struct pak_sample_tree tree;
    struct pak_numbering index; /* numbers the paths, by parent and function */
    struct pak_sampled_functions *functions;
    size_t any_mpi; /* the function "[MPI]" */
};

/* Where the frames from the top of a stack down to one of them lead. */
struct position {
    int64_t path;
    /* What the frames below `path` are: MPI, PAK or OPENMP, or OWN if there are none. */
    enum pak_code_kind within;
    char const *entered; /* the binary of the first of MPI's or pak's frames */
    size_t call;         /* the MPI call among them */
    size_t starting;     /* the last frame, if all so far only start the thread */
};

static struct position position_at(int64_t path)
{
    return (struct position){path, PAK_CODE_OWN, NULL, NO_FUNCTION, NO_FUNCTION};
}

/* NO_FUNCTION leads nowhere, and so gives the parent. */
static int64_t path_below(struct builder *builder, int64_t parent, size_t function)
{
    struct pak_sample_tree *const tree = &builder->tree;
    size_t number = 0;
    if (function == NO_FUNCTION)
        return parent;
    if (pak_number(&builder->index, &(struct pak_key){.numbers = {parent, (int64_t)function}},
                   &number)) {
        int64_t above = parent;
        while (above != PAK_NO_PATH_ABOVE && tree->paths[above].function != function)
            above = tree->paths[above].parent;
        *PAK_APPEND(tree->paths, tree->count) = (struct pak_sampled_path){
            .parent = parent, .function = function, .is_recursive = above != PAK_NO_PATH_ABOVE};
    }
    return (int64_t)number;
}

static bool is_callback(struct builder const *builder, struct position const *position,
                        struct pak_location const *place)
{

    struct pak_sampled_path const *const paths = builder->tree.paths;
    int64_t above = position->path;
    while (above != PAK_NO_PATH_ABOVE &&
           builder->functions->all[paths[above].function].binary != place->binary)
        above = paths[above].parent;
    return pak_is_callback(place, position->entered, above != PAK_NO_PATH_ABOVE);
}

/* The outermost name of a call is the one that the model made. */
static void enter_mpi_or_pak(struct builder const *builder, struct position *position,
                             struct pak_location const *place, size_t function)
{
    position->within = place->kind;
    position->starting = NO_FUNCTION;
    if (!position->entered)
        position->entered = place->binary;
    if (builder->functions->all[function].kind == PAK_CODE_MPI &&
        (position->call == NO_FUNCTION || position->call == builder->any_mpi))
        position->call = function;
}

/* Whatever came before __libc_start_main was _start, which may be without its name. */
static bool only_starts_thread(struct position const *position, struct pak_location const *place)
{
    return strcmp(place->name, "__libc_start_main") == 0 ||
           (position->path == PAK_NO_PATH_ABOVE &&
            fnmatch("@(ld|libc|libpthread|libstdc++|libc++)[.-]*", basename(place->binary),
                    FNM_EXTMATCH) == 0);
}

static bool follows_generated_main(struct builder const *builder, struct position const *position,
                                   struct pak_location const *place)
{
    return position->path != PAK_NO_PATH_ABOVE &&
           pak_is_generated_main(
               builder->functions->all[builder->tree.paths[position->path].function].name, place);
}

static void enter(struct builder *builder, struct position *position,
                  struct pak_location const *place, int64_t start)
{
    if (place->inlined_into)
        enter(builder, position, place->inlined_into, start);
    bool const is_system = place->kind == PAK_CODE_SYSTEM;
    if (is_system && (place->inlined_into || position->within != PAK_CODE_OWN))
        return;
    bool const is_mpi_or_pak = place->kind == PAK_CODE_MPI || place->kind == PAK_CODE_PAK;
    /* Outside an MPI call, a library below pak's frames is a coupler whose call it passes on. */
    bool const is_coupler = place->kind == PAK_CODE_LIBRARY && position->call == NO_FUNCTION;
    if (position->entered && !is_mpi_or_pak && !is_coupler &&
        !is_callback(builder, position, place))
        return;
    size_t const function = pak_sampled_function_at(builder->functions, place, start);
    if (is_mpi_or_pak) {
        enter_mpi_or_pak(builder, position, place, function);
    } else if (place->kind == PAK_CODE_OPENMP) {
        *position = position_at(position->path);
        position->within = PAK_CODE_OPENMP;
    } else if (is_system && only_starts_thread(position, place)) {
        *position = position_at(PAK_NO_PATH_ABOVE);
        position->starting = function;
    } else if (follows_generated_main(builder, position, place)) {
        *position = position_at(path_below(builder, PAK_NO_PATH_ABOVE, function));
    } else {
        int64_t const caller = path_below(builder, position->path, position->call);
        *position = position_at(path_below(builder, caller, function));
    }
}

static int64_t path_of_self_time(struct builder *builder, struct position const *position)
{
    int64_t const path = path_below(
        builder, path_below(builder, position->path, position->starting), position->call);
    return position->within == PAK_CODE_PAK || position->within == PAK_CODE_OPENMP
               ? path_below(builder, path,
                            pak_sampled_function_for(builder->functions, position->within))
               : path;
}

/* When its tree is full, the library records a frame as the first byte of its function. What was
 * inlined at that byte need not be what ran. */
static struct pak_location const *locate(struct pak_symbols *symbols,
                                         struct pak_read_totals const *totals,
                                         struct pak_read_sample const *sample)
{
    struct pak_location const *place = pak_symbols_locate_frame(symbols, totals, sample->frame);
    while (place->inlined_into && sample->frame.offset - 1 == sample->start)
        place = place->inlined_into;
    return place;
}

/* A node of the file's tree. */
struct node {
    struct node *parent;
    bool has_time; /* of its own or below it */
    struct position position;
};

static struct node *link_nodes(struct pak_read_totals const *totals)
{
    struct pak_read_sample const *const samples = totals->samples;
    struct node *const nodes = pak_allocate(totals->sample_count, sizeof *nodes);
    for (size_t i = totals->sample_count; i-- > 0;) {
        struct pak_read_sample const *const parent =
            PAK_FIND(samples, i, &samples[i].parent, pak_order_int64s);
        nodes[i].has_time |= samples[i].self > 0;
        if (parent) {
            nodes[i].parent = &nodes[parent - samples];
            nodes[i].parent->has_time |= nodes[i].has_time;
        }
    }
    return nodes;
}

/* A node whose parent's line is damaged has unknown callers too. */
static struct position position_above(struct builder *builder, struct node const *node,
                                      struct pak_read_sample const *sample)
{
    if (sample->frame.offset < 0 || (!node->parent && sample->parent >= 0))
        return position_at(path_below(builder, PAK_NO_PATH_ABOVE,
                                      pak_sampled_unknown_callers(builder->functions)));
    return node->parent ? node->parent->position : position_at(PAK_NO_PATH_ABOVE);
}

struct pak_sample_tree pak_sample_tree_build(struct pak_read_totals const *totals,
                                             struct pak_symbols *symbols,
                                             struct pak_sampled_functions *functions)
{
    struct builder builder = {.tree.paths = pak_grow(NULL, 0, sizeof *builder.tree.paths),
                              .functions = functions,
                              .any_mpi = pak_sampled_function_for(functions, PAK_CODE_MPI)};
    struct node *const nodes = link_nodes(totals);
    for (size_t i = 0; i < totals->sample_count; i++) {
        struct pak_read_sample const *const sample = &totals->samples[i];
        struct position *const position = &nodes[i].position;
        if (!nodes[i].has_time)
            continue;
        *position = position_above(&builder, &nodes[i], sample);
        if (sample->frame.offset >= 0)
            enter(&builder, position, locate(symbols, totals, sample), sample->start);
        if (sample->self > 0) {
            int64_t const path = path_of_self_time(&builder, position);
            pak_add_figure(&builder.tree.paths[path].self, sample->self);
        }
    }
    struct pak_sampled_path *const paths = builder.tree.paths;
    for (size_t i = builder.tree.count; i-- > 0;) {
        pak_add_figure(&paths[i].total, paths[i].self);
        if (paths[i].parent != PAK_NO_PATH_ABOVE)
            pak_add_figure(&paths[paths[i].parent].total, paths[i].total);
    }
    free(nodes);
    pak_numbering_free(&builder.index);
    return builder.tree;
}
