#include "analysis/timeline/call_tree.h"

#include "format/row.h"
#include "model/events.h"
#include "read/row.h"
#include "util/memory.h"
#include "util/numbers.h"
#include "util/sort.h"

#include <stdlib.h>

#define EXCHANGE_NODE "[exchanges]"

static int child(struct pak_hatchet_tree *tree, int parent, char const *name)
{
    int const node = pak_profile_child(&tree->paths, parent, name);
    if (node == PAK_NO_NODE)
        pak_out_of_memory();
    return node;
}

static int component_root(struct pak_hatchet_tree *tree, struct pak_snapshot const *snapshot)
{
    char const *const name = snapshot->comments.header.component;
    return child(tree, PAK_NO_NODE, *name ? name : PAK_UNNAMED_COMPONENT);
}

static void add_to_node(struct pak_hatchet_tree *tree, int node, int64_t calls, pak_ns_t inclusive,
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
static void add(struct pak_hatchet_tree *tree, int node, int64_t calls, pak_ns_t inclusive,
                pak_ns_t exclusive)
{
    if (tree->paths.nodes[node].depth == 1)
        add_to_node(tree, tree->paths.nodes[node].parent, 0, inclusive, 0);
    add_to_node(tree, node, calls, inclusive, exclusive);
}

static void add_function(struct pak_hatchet_tree *tree, char const *name, int64_t calls,
                         pak_ns_t time)
{
    add(tree, child(tree, child(tree, PAK_NO_NODE, PAK_MPI_NODE), name), calls, time, time);
}

static bool is_exchange(int64_t type)
{
    return type == PAK_EVENT_TYPE_GET || type == PAK_EVENT_TYPE_AGET ||
           type == PAK_EVENT_TYPE_PUT || type == PAK_EVENT_TYPE_UPDATE ||
           type == PAK_EVENT_TYPE_WAIT;
}

static void add_exchange(struct pak_hatchet_tree *tree, int64_t type, char const *field,
                         int64_t calls, pak_ns_t time)
{
    char *const name = pak_format("%s %s", pak_event_type_name((int)type), field);
    add(tree, child(tree, child(tree, PAK_NO_NODE, EXCHANGE_NODE), name), calls, time, time);
    free(name);
}

void pak_hatchet_add_totals(struct pak_hatchet_tree *tree, struct pak_snapshot const *snapshot)
{
    struct pak_read_totals const *const totals = &snapshot->comments.totals;
    int *const nodes = pak_allocate(totals->timer_count + 1, sizeof *nodes);
    for (size_t i = 0; i < totals->timer_count; i++) {
        struct pak_read_timer const *const timer = &totals->timers[i];
        struct pak_read_timer const *const parent =
            PAK_FIND(totals->timers, i, &timer->parent, pak_order_int64s);
        nodes[i] =
            child(tree, parent ? nodes[parent - totals->timers] : component_root(tree, snapshot),
                  timer->name);
        add(tree, nodes[i], timer->calls, timer->inclusive, timer->exclusive);
    }
    free(nodes);
    for (size_t i = 0; i < totals->field_count; i++) {
        struct pak_read_field const *const field = &totals->fields[i];
        if (is_exchange(field->type))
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

static bool clip(struct pak_export const *export, struct pak_snapshot const *snapshot,
                 pak_ns_t offset, struct pak_row const *row, struct span *span)
{
    pak_ns_t end = row->tend;
    if (end == PAK_NO_TIME) /* it lasted until its last poll, or its rank was last heard of */
        end = row->last_poll != PAK_NO_TIME
                  ? row->last_poll
                  : pak_corrected_time(snapshot, snapshot->comments.status.updated);
    pak_ns_t const start = row->tstart + offset;
    end = end > row->tstart ? end + offset : start;
    *span = (struct span){.thread = row->thread,
                          .id = row->id,
                          .start = start > export->from ? start : export->from,
                          .end = end < export->to ? end : export->to,
                          .starts_within = start >= export->from && start < export->to};
    return span->starts_within || span->start < span->end;
}

static int by_start(void const *left, void const *right)
{
    struct span const *const a = left;
    struct span const *const b = right;
    if (a->thread != b->thread)
        return a->thread < b->thread ? -1 : 1;
    return a->start != b->start ? PAK_ORDER(a->start, b->start) : PAK_ORDER(a->id, b->id);
}

/* The regions that have started on a thread, which need not end in order. */
struct nest {
    struct span const **spans;
    size_t depth;
    pak_ns_t now;
};

/* Each moment until then goes to the innermost region that is running. */
static void advance(struct pak_hatchet_tree *tree, struct nest *nest, pak_ns_t until)
{
    for (; nest->depth > 0; nest->depth--) {
        struct span const *const inner = nest->spans[nest->depth - 1];
        pak_ns_t const end = inner->end < until ? inner->end : until;
        if (end > nest->now) {
            add(tree, inner->node, 0, 0, end - nest->now);
            nest->now = end;
        }
        if (inner->end > until)
            break;
    }
    nest->now = until;
}

static void add_regions(struct pak_hatchet_tree *tree, int root, struct span *spans, size_t count)
{
    struct nest nest = {.spans = pak_allocate(count, sizeof(struct span *))};
    PAK_SORT(spans, count, by_start);
    for (struct span *span = spans; span < spans + count; span++) {
        if (span > spans && span->thread != span[-1].thread)
            advance(tree, &nest, PAK_FOREVER);
        advance(tree, &nest, span->start);
        span->node = child(tree, nest.depth ? nest.spans[nest.depth - 1]->node : root, span->name);
        add(tree, span->node, span->starts_within, span->end - span->start, 0);
        nest.spans[nest.depth++] = span;
    }
    advance(tree, &nest, PAK_FOREVER);
    free(nest.spans);
}

void pak_hatchet_add_window(struct pak_hatchet_tree *tree, struct pak_export const *export,
                            struct pak_snapshot const *snapshot)
{
    pak_ns_t const offset = export_offset(snapshot, export_origin(export));
    struct span *regions = NULL;
    size_t count = 0;
    struct pak_events events;
    pak_events_open(&events, export->run, snapshot);
    for (struct pak_row row; pak_events_next(&events, &row);) {
        struct span span;
        if (!clip(export, snapshot, offset, &row, &span))
            continue;
        int64_t const calls = !span.starts_within ? 0 : row.polls > 0 ? row.polls : 1;
        if (row.type == PAK_EVENT_TYPE_REGION) {
            span.name = pak_pool_keep(&export->run->pool, row.name.text, row.name.length);
            *PAK_APPEND(regions, count) = span;
        } else if (is_exchange(row.type)) {
            add_exchange(tree, row.type, row.name.text, calls, span.end - span.start);
        } else if (row.type == PAK_EVENT_TYPE_MPI) {
            /* A pending request's row is open, but its call has returned. */
            bool const is_pending = row.tend == PAK_NO_TIME && pak_row_is_request(&row);
            if (span.starts_within || !is_pending)
                add_function(tree, row.name.text, calls, is_pending ? 0 : span.end - span.start);
        }
    }
    pak_events_close(&events);
    if (count > 0)
        add_regions(tree, component_root(tree, snapshot), regions, count);
    free(regions);
}

void pak_hatchet_next_rank(struct pak_hatchet_tree *tree)
{
    for (size_t i = 0; i < tree->used_count; i++)
        tree->paths.nodes[tree->used[i]].stats = (struct pak_path_stats){0};
    free(tree->used);
    tree->used = NULL;
    tree->used_count = 0;
}

void pak_hatchet_tree_free(struct pak_hatchet_tree *tree)
{
    pak_profile_destroy(&tree->paths);
    free(tree->used);
}
