/* The flat view of a profile: one row for each name. */
#include "report/profile.h"

#include <stdlib.h>
#include <string.h>

bool pak_profile_is_recursive(struct pak_profile const *tree, int index)
{
    struct pak_profile_node const *const nodes = tree->nodes;
    for (int above = nodes[index].parent; nodes[above].depth > 0; above = nodes[above].parent)
        if (strcmp(nodes[above].name, nodes[index].name) == 0)
            return true;
    return false;
}

bool pak_profile_flatten(struct pak_profile *flat, struct pak_profile const *tree)
{
    if (tree->count == 0)
        return true;
    if (pak_profile_child(flat, PAK_NO_NODE, tree->nodes[0].name) == PAK_NO_NODE)
        return false;
    flat->nodes[0].stats = tree->nodes[0].stats;
    for (int i = 1; i < tree->count; i++) {
        struct pak_profile_node const *const node = &tree->nodes[i];
        struct pak_path_stats const *const stats = &node->stats;
        if (node->depth == 1 && strcmp(node->name, PAK_MPI_NODE) == 0)
            continue;
        int const row = pak_profile_child(flat, 0, node->name);
        if (row == PAK_NO_NODE)
            return false;
        flat->nodes[row].stats.calls_with_mpi += stats->calls_with_mpi;
        if (stats->mpi_sum > 0 && !pak_profile_is_recursive(tree, i))
            flat->nodes[row].stats.mpi_sum += stats->mpi_sum;
        if (stats->ranks > 0)
            pak_path_stats_add_thread(
                &flat->nodes[row].stats, (int)stats->slowest_rank,
                (struct pak_timer_figures){.calls = stats->calls,
                                           .inclusive =
                                               pak_profile_is_recursive(tree, i) ? 0 : stats->max,
                                           .exclusive = (pak_ns_t)stats->exclusive_sum,
                                           .running = stats->running > 0,
                                           .extremes = stats->extremes});
    }
    return true;
}

struct ranked {
    pak_ns_t time;
    int node;
};

static int longest_first(void const *left, void const *right)
{
    struct ranked const *const a = left;
    struct ranked const *const b = right;
    return a->time != b->time ? (a->time < b->time) - (a->time > b->time) : a->node - b->node;
}

bool pak_profile_sort_by_exclusive(struct pak_profile *flat)
{
    struct pak_profile_node *const nodes = flat->nodes;
    struct ranked *const order = calloc((size_t)flat->count + 1, sizeof *order);
    if (!order)
        return false;
    PAK_FOR_EACH_COMPONENT (component, flat) {
        size_t count = 0;
        for (int i = nodes[component].first_child; i != PAK_NO_NODE; i = nodes[i].next_sibling)
            order[count++] = (struct ranked){pak_path_stats_exclusive_mean(&nodes[i].stats), i};
        qsort(order, count, sizeof *order, longest_first);
        int *link = &nodes[component].first_child;
        for (size_t i = 0; i < count; i++) {
            *link = nodes[component].last_child = order[i].node;
            link = &nodes[order[i].node].next_sibling;
        }
        *link = PAK_NO_NODE;
    }
    free(order);
    return true;
}
