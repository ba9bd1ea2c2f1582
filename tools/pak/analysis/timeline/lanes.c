#include "analysis/timeline/lanes.h"

#include "util/memory.h"

#include <stdlib.h>

/* The ends of the slices that are open on a lane, outermost first. */
struct timeline_stack {
    pak_ns_t *ends;
    size_t depth;
};

size_t timeline_lane_nesting(struct timeline_lanes *lanes, pak_ns_t start, pak_ns_t end)
{
    for (size_t i = 0;; i++) {
        if (i == lanes->stack_count)
            *PAK_APPEND(lanes->stacks, lanes->stack_count) = (struct timeline_stack){0};
        struct timeline_stack *const stack = &lanes->stacks[i];
        while (stack->depth > 0 && stack->ends[stack->depth - 1] <= start)
            stack->depth--;
        if (stack->depth == 0 || end <= stack->ends[stack->depth - 1]) {
            *PAK_APPEND(stack->ends, stack->depth) = end;
            return i;
        }
    }
}

static void take_earlier_child(pak_ns_t *tree, size_t node)
{
    tree[node] = tree[2 * node] < tree[2 * node + 1] ? tree[2 * node] : tree[2 * node + 1];
}

static void double_leaves(struct timeline_lanes *lanes)
{
    size_t const old = lanes->leaf_count;
    size_t const count = old ? 2 * old : 1;
    pak_ns_t *const tree = pak_allocate(2 * count, sizeof *tree);
    for (size_t i = 0; i < count; i++)
        tree[count + i] = i < old ? lanes->free_at[old + i] : INT64_MIN;
    for (size_t node = count - 1; node > 0; node--)
        take_earlier_child(tree, node);
    free(lanes->free_at);
    lanes->free_at = tree;
    lanes->leaf_count = count;
}

size_t timeline_lane_alone(struct timeline_lanes *lanes, pak_ns_t start, pak_ns_t end)
{
    if (lanes->leaf_count == 0 || lanes->free_at[1] > start)
        double_leaves(lanes);
    pak_ns_t *const tree = lanes->free_at;
    size_t leaf = 1;
    while (leaf < lanes->leaf_count)
        leaf = 2 * leaf + (tree[2 * leaf] > start);
    tree[leaf] = end;
    for (size_t node = leaf / 2; node > 0; node /= 2)
        take_earlier_child(tree, node);
    return leaf - lanes->leaf_count;
}

void timeline_lanes_clear(struct timeline_lanes *lanes)
{
    for (size_t i = 0; i < lanes->stack_count; i++)
        free(lanes->stacks[i].ends);
    free(lanes->stacks);
    free(lanes->free_at);
    *lanes = (struct timeline_lanes){0};
}
