#include "report/threads.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

bool pak_thread_paths_add(struct pak_thread_paths *paths, struct pak_profile *tree, int rank,
                          struct pak_thread_path path)
{
    if (!pak_timer_has_run(&path.figures))
        return true;
    if (paths->count == paths->capacity) {
        size_t const capacity = 2 * paths->capacity + 64;
        struct pak_thread_path *const all = realloc(paths->all, capacity * sizeof *all);
        if (!all)
            return false;
        paths->all = all;
        paths->capacity = capacity;
    }
    paths->all[paths->count++] = path;
    pak_path_stats_add_thread(&tree->nodes[path.node].stats, rank, path.figures);
    return true;
}

void pak_thread_paths_free(struct pak_thread_paths *paths)
{
    free(paths->all);
    *paths = (struct pak_thread_paths){0};
}

static int by_thread_and_node(void const *left, void const *right)
{
    struct pak_thread_path const *const a = left;
    struct pak_thread_path const *const b = right;
    return a->thread != b->thread ? (a->thread > b->thread) - (a->thread < b->thread)
                                  : a->node - b->node;
}

/* Those of a rank with one thread are in order already. */
static void sort(struct pak_thread_paths *paths)
{
    size_t sorted = 1;
    while (sorted < paths->count &&
           by_thread_and_node(&paths->all[sorted - 1], &paths->all[sorted]) <= 0)
        sorted++;
    if (sorted < paths->count)
        qsort(paths->all, paths->count, sizeof *paths->all, by_thread_and_node);
}

/* Where the sorted paths of the thread at `first` end. */
static size_t end_of_thread(struct pak_thread_paths const *paths, size_t first)
{
    size_t end = first;
    while (end < paths->count && paths->all[end].thread == paths->all[first].thread)
        end++;
    return end;
}

static void add_to_spread(struct pak_thread_spread *spread, int64_t thread, pak_ns_t time)
{
    int64_t const count = spread->count + 1;
    pak_thread_spread_merge(spread, &(struct pak_thread_spread){.most = 1,
                                                                .count = 1,
                                                                .min = time,
                                                                .max = time,
                                                                .sum = (double)time,
                                                                .slowest = thread});
    spread->most = count;
}

/* What one thread has spent in a node of a profile. */
struct tally {
    pak_ns_t time;
    bool has_run;
    int row; /* of a node of the tree, in the flat view */
};

static void count(struct tally *tally, pak_ns_t time)
{
    tally->time = pak_ns_sum(tally->time, time);
    tally->has_run = true;
}

static void hand_over(struct tally *tally, struct pak_profile_node *node, int64_t thread)
{
    if (tally->has_run)
        add_to_spread(&node->stats.threads, thread, tally->time);
    tally->time = 0;
    tally->has_run = false;
}

static bool is_recursive_on_thread(struct pak_profile const *tree, int node,
                                   struct tally const *tallies)
{
    struct pak_profile_node const *const nodes = tree->nodes;
    for (int above = nodes[node].parent; nodes[above].depth > 0; above = nodes[above].parent)
        if (tallies[above].has_run && strcmp(nodes[above].name, nodes[node].name) == 0)
            return true;
    return false;
}

/* `tallies` has the tree's nodes, and then the flat view's. */
static void spread_thread(struct pak_profile *tree, struct pak_profile *flat,
                          struct pak_thread_path const *first, struct pak_thread_path const *end,
                          struct tally *tallies)
{
    struct tally *const rows = tallies + tree->count;
    for (struct pak_thread_path const *path = first; path < end; path++) {
        pak_ns_t const time = path->figures.inclusive;
        count(&tallies[path->node], time);
        int const row = pak_profile_find(flat, 0, tree->nodes[path->node].name);
        tallies[path->node].row = row;
        bool const seems_recursive = pak_profile_is_recursive(tree, path->node);
        if (row == PAK_NO_NODE ||
            (seems_recursive && is_recursive_on_thread(tree, path->node, tallies)))
            continue;
        count(&rows[row], time);
        /* The flat view has left this time out, but the namesake ran on another thread. */
        if (seems_recursive)
            pak_path_stats_add_thread(&flat->nodes[row].stats,
                                      (int)tree->nodes[0].stats.slowest_rank,
                                      (struct pak_timer_figures){.inclusive = time});
    }
    for (struct pak_thread_path const *path = first; path < end; path++) {
        hand_over(&tallies[path->node], &tree->nodes[path->node], first->thread);
        int const row = tallies[path->node].row;
        if (row != PAK_NO_NODE)
            hand_over(&rows[row], &flat->nodes[row], first->thread);
    }
}

bool pak_profile_spread_threads(struct pak_profile *tree, struct pak_profile *flat,
                                struct pak_thread_paths *paths)
{
    if (paths->count == 0)
        return true;
    struct tally *const tallies =
        calloc((size_t)tree->count + (size_t)flat->count, sizeof *tallies);
    if (!tallies)
        return false;
    sort(paths);
    for (size_t first = 0, end = 0; first < paths->count; first = end) {
        end = end_of_thread(paths, first);
        spread_thread(tree, flat, paths->all + first, paths->all + end, tallies);
    }
    free(tallies);
    return true;
}

/* Finds or adds the copy of a node and of its ancestors. `copies` has those that exist, and `chain`
 * has room for the rest. */
static int copy_path(struct pak_profile *split, struct pak_profile const *tree, int node,
                     int *copies, int *chain)
{
    int missing = 0;
    for (; copies[node] == PAK_NO_NODE; node = tree->nodes[node].parent)
        chain[missing++] = node;
    int copy = copies[node];
    while (missing-- > 0 && copy != PAK_NO_NODE)
        copy = copies[chain[missing]] =
            pak_profile_child(split, copy, tree->nodes[chain[missing]].name);
    return copy;
}

static bool split_thread(struct pak_profile *split, struct pak_profile const *tree,
                         struct pak_thread_path const *first, struct pak_thread_path const *end,
                         int *copies)
{
    int const rank = (int)tree->nodes[0].stats.slowest_rank;
    char name[64];
    (void)snprintf(name, sizeof name, "rank %d thread %" PRId64, rank, first->thread);
    for (int i = 0; i < tree->count; i++)
        copies[i] = PAK_NO_NODE;
    copies[0] = pak_profile_child(split, 0, name);
    if (copies[0] == PAK_NO_NODE)
        return false;
    pak_path_stats_add_thread(&split->nodes[copies[0]].stats, rank, (struct pak_timer_figures){0});
    add_to_spread(&split->nodes[copies[0]].stats.threads, first->thread, 0);
    for (struct pak_thread_path const *path = first; path < end; path++) {
        int const copy = copy_path(split, tree, path->node, copies, copies + tree->count);
        if (copy == PAK_NO_NODE)
            return false;
        pak_path_stats_add_thread(&split->nodes[copy].stats, rank, path->figures);
    }
    return true;
}

bool pak_profile_split_threads(struct pak_profile *split, struct pak_profile const *tree,
                               struct pak_thread_paths *paths)
{
    if (paths->count == 0)
        return true;
    int *const copies = calloc(2 * (size_t)tree->count, sizeof *copies);
    bool ok = copies && pak_profile_child(split, PAK_NO_NODE, tree->nodes[0].name) != PAK_NO_NODE;
    sort(paths);
    for (size_t first = 0, end = 0; ok && first < paths->count; first = end) {
        end = end_of_thread(paths, first);
        ok = split_thread(split, tree, paths->all + first, paths->all + end, copies);
    }
    free(copies);
    return ok;
}
