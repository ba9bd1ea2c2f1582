/* What a report says about single threads: their spread on each path, and the tree of each. */
#ifndef PAK_REPORT_THREADS_H
#define PAK_REPORT_THREADS_H

#include "report/profile.h"

/* One thread's figures for a node of its rank's tree. */
struct pak_thread_path {
    int64_t thread;
    int node;
    struct pak_timer_figures figures;
};

/* Those of a single rank. All zero is empty. */
struct pak_thread_paths {
    struct pak_thread_path *all;
    size_t count;
    size_t capacity;
};

/* Adds the figures to the tree as well. Those of a path that has not run, such as a stand-in, count
 * nowhere. This and the next are false without memory. */
bool pak_thread_paths_add(struct pak_thread_paths *paths, struct pak_profile *tree, int rank,
                          struct pak_thread_path path);

/* Gives the rank's tree and its flat view their spreads. */
bool pak_profile_spread_threads(struct pak_profile *tree, struct pak_profile *flat,
                                struct pak_thread_paths *paths);

/* Fills an empty profile with the rank's component, under that a node for each thread, and under
 * that the thread's paths. A thread's node has its rank as `slowest_rank` and its number as
 * `threads.slowest`. */
bool pak_profile_split_threads(struct pak_profile *split, struct pak_profile const *tree,
                               struct pak_thread_paths *paths);

void pak_thread_paths_free(struct pak_thread_paths *paths);

#endif
