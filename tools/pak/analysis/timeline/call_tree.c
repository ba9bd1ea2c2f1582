#include "analysis/timeline/call_tree.h"

#include "analysis/timeline/nest.h"
#include "format/row.h"
#include "model/events.h"
#include "model/profile.h"
#include "util/memory.h"
#include "util/numbers.h"
#include "util/sort.h"

#include <stdlib.h>

#define EXCHANGE_NODE "[exchanges]"

static int component_root(struct call_tree *tree, struct pak_snapshot const *snapshot)
{
    char const *const name = snapshot->comments.header.component;
    return pak_path_node(&tree->paths, PAK_NO_NODE, *name ? name : PAK_UNNAMED_COMPONENT);
}

static void add_to_node(struct call_tree *tree, int node, int64_t calls, pak_ns_t inclusive,
                        pak_ns_t exclusive)
{
    struct pak_path_stats *const stats = &tree->paths.nodes[node].stats;
    if (stats->ranks == 0)
        *PAK_APPEND(tree->used, tree->used_count) = node;
    stats->ranks = 1;
    stats->calls += (uint64_t)pak_max(calls, 0);
    stats->inclusive_sum += (double)pak_max(inclusive, 0);
    stats->exclusive_sum += (double)pak_max(exclusive, 0);
}

/* A root is the sum of its children. */
static void add(struct call_tree *tree, int node, int64_t calls, pak_ns_t inclusive,
                pak_ns_t exclusive)
{
    if (tree->paths.nodes[node].depth == 1)
        add_to_node(tree, tree->paths.nodes[node].parent, 0, inclusive, 0);
    add_to_node(tree, node, calls, inclusive, exclusive);
}

static void add_function(struct call_tree *tree, char const *name, int64_t calls, pak_ns_t time)
{
    add(tree,
        pak_path_node(&tree->paths, pak_path_node(&tree->paths, PAK_NO_NODE, PAK_MPI_NODE), name),
        calls, time, time);
}

static void add_exchange(struct call_tree *tree, int64_t type, char const *field, int64_t calls,
                         pak_ns_t time)
{
    char *const name = pak_format("%s %s", pak_event_type_name((int)type), field);
    add(tree,
        pak_path_node(&tree->paths, pak_path_node(&tree->paths, PAK_NO_NODE, EXCHANGE_NODE), name),
        calls, time, time);
    free(name);
}

void call_tree_add_totals(struct call_tree *tree, struct pak_snapshot const *snapshot)
{
    struct pak_read_totals const *const totals = &snapshot->comments.totals;
    int const root = totals->timer_count > 0 ? component_root(tree, snapshot) : PAK_NO_NODE;
    int *const nodes = pak_timer_nodes(&tree->paths, root, totals);
    for (size_t i = 0; i < totals->timer_count; i++)
        add(tree, nodes[i], totals->timers[i].calls, totals->timers[i].inclusive,
            totals->timers[i].exclusive);
    free(nodes);
    for (size_t i = 0; i < totals->field_count; i++) {
        struct pak_read_field const *const field = &totals->fields[i];
        if (pak_event_type_is_exchange((int)field->type))
            add_exchange(tree, field->type, field->name, field->calls, field->seconds);
    }
    for (size_t i = 0; i < totals->function_count; i++)
        add_function(tree, totals->functions[i].name, totals->functions[i].calls,
                     totals->functions[i].seconds);
}

/* A row's part of the window. */
struct span {
    int64_t thread;
    int64_t id;
    pak_ns_t start;
    pak_ns_t end;
    char const *name;
    int node;
    bool starts_within;
};

static bool clip(struct timeline_selection const *selection, struct pak_row const *row,
                 struct span *span)
{
    *span = (struct span){.thread = row->thread,
                          .id = row->id,
                          .start = pak_max(row->tstart, selection->from),
                          .end = pak_min(row->tend, selection->to),
                          .starts_within =
                              row->tstart >= selection->from && row->tstart < selection->to};
    return span->starts_within || span->start < span->end;
}

PAK_DEFINE_ORDER(by_start, span, PAK_BY(thread) || PAK_BY(start) || PAK_BY(id))

/* Each moment up to `until` is exclusive time of the innermost region that is running. */
static void advance(struct call_tree *tree, struct timeline_nest *nest, pak_ns_t until)
{
    for (struct timeline_stretch stretch; timeline_nest_next(nest, until, &stretch);)
        if (stretch.item != TIMELINE_NO_ITEM)
            add(tree, stretch.item, 0, 0, stretch.end - stretch.start);
}

/* A path under which a worker has started a timer. Rows do not say that, but the totals do. */
struct fork {
    char const *name; /* of that timer */
    int parent;
    struct span const *next; /* the first thread's earliest span that may still enclose it */
};

struct forks {
    struct fork *all;
    size_t count;
};

/* Lists those of the thread whose paths are in the tree already. */
static struct forks forks_of(struct call_tree const *tree, int root,
                             struct pak_read_totals const *totals, int64_t thread,
                             struct span const *first)
{
    struct forks forks = {0};
    int *const nodes = pak_allocate(totals->timer_count, sizeof *nodes);
    for (size_t i = 0; i < totals->timer_count; i++) {
        struct pak_read_timer const *const timer = &totals->timers[i];
        nodes[i] = PAK_NO_NODE;
        if (timer->thread != thread)
            continue;
        struct pak_read_timer const *const parent = pak_totals_parent(totals, i);
        int const above = parent ? nodes[parent - totals->timers] : root;
        if (above == PAK_NO_NODE)
            continue;
        nodes[i] = pak_profile_find(&tree->paths, above, timer->name);
        if (parent && parent->calls == 0)
            *PAK_APPEND(forks.all, forks.count) = (struct fork){timer->name, above, first};
    }
    free(nodes);
    return forks;
}

/* The deepest that the first thread, whose spans stop at `end`, was in when the span started. */
static int parent_of_outermost(struct call_tree const *tree, int root, struct forks const *forks,
                               struct span const *span, struct span const *end)
{
    int parent = root;
    for (struct fork *fork = forks->all; fork && fork < forks->all + forks->count; fork++) {
        if (fork->name != span->name)
            continue;
        while (fork->next < end &&
               (fork->next->node != fork->parent || fork->next->end < span->start))
            fork->next++;
        if (fork->next < end && fork->next->start <= span->start &&
            tree->paths.nodes[fork->parent].depth > tree->paths.nodes[parent].depth)
            parent = fork->parent;
    }
    return parent;
}

static void add_regions(struct call_tree *tree, int root, struct pak_read_totals const *totals,
                        struct span *spans, size_t count)
{
    struct forks forks = {0};
    struct span const *second_thread = NULL;
    struct timeline_nest nest = {0};
    PAK_SORT(spans, count, by_start);
    for (struct span *span = spans; span < spans + count; span++) {
        if (span > spans && span->thread != span[-1].thread) {
            advance(tree, &nest, PAK_FOREVER);
            second_thread = second_thread ? second_thread : span;
            free(forks.all);
            forks = forks_of(tree, root, totals, span->thread, spans);
        }
        advance(tree, &nest, span->start);
        int const parent = nest.depth
                               ? timeline_nest_innermost(&nest)
                               : parent_of_outermost(tree, root, &forks, span, second_thread);
        span->node = pak_path_node(&tree->paths, parent, span->name);
        add(tree, span->node, span->starts_within, span->end - span->start, 0);
        timeline_nest_push(&nest, span->end, span->node);
    }
    advance(tree, &nest, PAK_FOREVER);
    free(forks.all);
    free(nest.open);
}

void call_tree_add_window(struct call_tree *tree, struct timeline_selection const *selection,
                          struct pak_snapshot const *snapshot)
{
    struct span *regions = NULL;
    size_t count = 0;
    struct pak_row_ids ids = {0};
    struct pak_events events;
    pak_events_open(&events, selection->run, snapshot);
    for (struct pak_slice slice; pak_events_next(&events, &slice);) {
        pak_row_ids_add(&ids, &slice);
        struct pak_row const row = slice.row;
        struct span span;
        if (!clip(selection, &row, &span))
            continue;
        int64_t const calls = !span.starts_within ? 0 : row.polls > 0 ? row.polls : 1;
        if (row.type == PAK_EVENT_TYPE_REGION) {
            span.name = pak_pool_keep(&selection->run->pool, row.name.text, row.name.length);
            *PAK_APPEND(regions, count) = span;
        } else if (pak_event_type_is_exchange((int)row.type)) {
            add_exchange(tree, row.type, row.name.text, calls, span.end - span.start);
        } else if (row.type == PAK_EVENT_TYPE_MPI) {
            add_function(tree, row.name.text, calls, span.end - span.start);
        }
    }
    timeline_lost_rows(selection, &ids, &events);
    pak_row_ids_free(&ids);
    pak_events_close(&events);
    if (count > 0)
        add_regions(tree, component_root(tree, snapshot), &snapshot->comments.totals, regions,
                    count);
    free(regions);
}

/* A function's label depends on the functions of later ranks, so a node is named by its number. */
void call_tree_add_samples(struct call_tree *tree, char const *root,
                           struct pak_sample_tree const *sampled)
{
    int *const nodes = pak_allocate(sampled->count, sizeof *nodes);
    for (size_t i = 0, number = 0; i < sampled->count; i++) {
        struct pak_sampled_path const *const path = &sampled->paths[i];
        if (path->total == 0)
            continue;
        int const parent = path->parent == PAK_NO_PATH_ABOVE
                               ? pak_path_node(&tree->paths, PAK_NO_NODE, root)
                               : nodes[path->parent];
        char key[32];
        snprintf(key, sizeof key, "%zu", path->function);
        nodes[i] = pak_path_node(&tree->paths, parent, key);
        pak_number(&tree->sampled, &(struct pak_key){.numbers = {nodes[i]}}, &number);
        add(tree, nodes[i], 0, path->total, path->self);
    }
    free(nodes);
}

char const *call_tree_label(struct call_tree const *tree, struct pak_samples const *samples,
                            int node)
{
    char const *const name = tree->paths.nodes[node].name;
    bool const is_function =
        pak_number_of(&tree->sampled, &(struct pak_key){.numbers = {node}}) < tree->sampled.count;
    return is_function ? samples->functions.all[strtoull(name, NULL, 10)].label : name;
}

bool call_tree_is_component(struct call_tree const *tree, int root)
{
    char const *const name = tree->paths.nodes[root].name;
    return strcmp(name, PAK_MPI_NODE) != 0 && strcmp(name, EXCHANGE_NODE) != 0;
}

void call_tree_next_rank(struct call_tree *tree)
{
    for (size_t i = 0; i < tree->used_count; i++)
        tree->paths.nodes[tree->used[i]].stats = (struct pak_path_stats){0};
    free(tree->used);
    tree->used = NULL;
    tree->used_count = 0;
}

void call_tree_free(struct call_tree *tree)
{
    pak_profile_destroy(&tree->paths);
    pak_numbering_free(&tree->sampled);
    free(tree->used);
}
