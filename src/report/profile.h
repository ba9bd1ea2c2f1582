/* The union of call trees over threads and ranks. Nodes at the top are components. */
#ifndef PAK_REPORT_PROFILE_H
#define PAK_REPORT_PROFILE_H

#include "record/run_facts.h"
#include "record/thread.h"

#include <stdbool.h>
#include <stddef.h>

/* What the evidence of a component's ranks lacks. */
struct pak_losses {
    uint64_t dropped;
    uint64_t filtered;
    uint64_t refused;
    uint64_t failed_writers;
    uint64_t unwritten_ranks;
    uint64_t omitted_paths; /* from the profile itself; once for each rank that ran them */
};

/* The inclusive times of single threads on a path. All zero is none. */
struct pak_thread_spread {
    int64_t most;  /* threads on one rank */
    int64_t count; /* on all ranks */
    pak_ns_t min;
    pak_ns_t max;
    double sum;
    int64_t slowest; /* the number of the thread with `max` */
};

/* A time that each of some ranks has. All zero is none. */
struct pak_rank_times {
    int64_t ranks;
    pak_ns_t max;
    double sum;
};

/* Over the ranks that ran a path. For a component the times are its ranks' elapsed times. */
struct pak_path_stats {
    uint64_t calls;
    int64_t ranks;
    int64_t running;
    int64_t slowest_rank;
    pak_ns_t min;
    pak_ns_t max;
    double inclusive_sum; /* in ns; over many ranks they outgrow 64 bits */
    double exclusive_sum;
    double mpi_sum;          /* the part of `inclusive_sum` in MPI calls */
    uint64_t calls_with_mpi; /* those of `calls` for which that part is known */
    struct pak_extremes extremes;
    struct pak_thread_spread threads;

    /* For a component only. */
    struct pak_losses losses;
    struct pak_rank_times reset; /* when the last pak_reset was, since the rank started */
    struct pak_rank_times paused;
    struct pak_rank_times overhead;
    int64_t cores;
    struct pak_step_summary steps; /* of its first rank that has any */
};

enum { PAK_NO_NODE = -1 };

struct pak_profile_node {
    char *name;
    int parent;
    int depth; /* 0 for a component */
    int first_child;
    int last_child;
    int next_sibling; /* in order of first appearance */
    int next_in_bucket;
    struct pak_path_stats stats;
    char *metadata; /* a component's: key, NUL, value, NUL and so on */
    size_t metadata_length;
};

/* All zero is empty. A node comes after its parent, and node 0 is the first component. */
struct pak_profile {
    struct pak_profile_node *nodes;
    int count;
    int capacity;
    int components;
    int last_component;
    int *buckets; /* `capacity` of them */
    struct pak_name_block *names;
};

void pak_profile_destroy(struct pak_profile *profile);

/* A node's index, or PAK_NO_NODE; a parent of PAK_NO_NODE looks for a component. */
int pak_profile_find(struct pak_profile const *profile, int parent, char const *name);

/* Finds or adds a node; a parent of PAK_NO_NODE makes it a component. Returns its
 * index, or PAK_NO_NODE without memory. Pointers into `nodes` do not survive it. */
int pak_profile_child(struct pak_profile *profile, int parent, char const *name);

/* The next node of the same component, parents first; PAK_NO_NODE after the last. */
int pak_profile_next(struct pak_profile const *profile, int node);

/* The same, but only below `top`. */
static inline int pak_profile_next_within(struct pak_profile const *profile, int top, int node)
{
    int const next = pak_profile_next(profile, node);
    return next != PAK_NO_NODE && profile->nodes[next].depth > profile->nodes[top].depth
               ? next
               : PAK_NO_NODE;
}

static inline int pak_profile_first_component(struct pak_profile const *profile)
{
    return profile->count > 0 ? 0 : PAK_NO_NODE;
}

#define PAK_FOR_EACH_COMPONENT(component, profile)                                                 \
    for (int(component) = pak_profile_first_component(profile); (component) != PAK_NO_NODE;        \
         (component) = (profile)->nodes[component].next_sibling)

/* A key's first value holds, and there are at most PAK_MAX_METADATA_KEYS. False without memory. */
bool pak_profile_add_metadata(struct pak_profile *profile, int component, char const *key,
                              char const *value);

/* Fills an empty profile with one row for each name in a single rank's tree. Merge these
 * over ranks, not the trees, to get the right extremes. Both are false without memory. */
bool pak_profile_flatten(struct pak_profile *flat, struct pak_profile const *tree);
bool pak_profile_sort_by_exclusive(struct pak_profile *flat);

/* Whether a node lies within one of the same name. */
bool pak_profile_is_recursive(struct pak_profile const *tree, int index);

/* Adds one thread's share to the figures of a single rank. */
void pak_path_stats_add_thread(struct pak_path_stats *stats, int rank,
                               struct pak_timer_figures figures);

/* Adds one thread's calls of an MPI function to the profile of a single rank. They stand
 * apart, under PAK_MPI_NODE, as their time is also within the timers. False without memory. */
#define PAK_MPI_NODE "[MPI]"
bool pak_profile_add_mpi(struct pak_profile *profile, int component, char const *function, int rank,
                         uint64_t calls, pak_ns_t time);

/* One thread's call path, for the next call. */
struct pak_path_mpi {
    int node;
    int parent; /* an earlier index into the same array, or negative */
    uint64_t calls;
    double inclusive;
    double mpi; /* of its exclusive time */
};

/* Adds the time that each path spent in MPI, with the paths below it, to the profile of a single
 * rank. That changes `paths`. */
void pak_profile_add_paths_mpi(struct pak_profile *profile, struct pak_path_mpi *paths,
                               size_t count);

/* Adds other ranks' figures. */
void pak_path_stats_merge(struct pak_path_stats *stats, struct pak_path_stats const *other);

void pak_thread_spread_merge(struct pak_thread_spread *spread,
                             struct pak_thread_spread const *other);
pak_ns_t pak_thread_spread_mean(struct pak_thread_spread const *spread);

/* Adds to the time of a single rank. */
void pak_rank_times_add(struct pak_rank_times *times, double nanoseconds);
pak_ns_t pak_rank_times_mean(struct pak_rank_times const *times);

pak_ns_t pak_path_stats_mean(struct pak_path_stats const *stats);
pak_ns_t pak_path_stats_exclusive_mean(struct pak_path_stats const *stats);

/* The mean's parts within and outside MPI calls. Both are negative unless all of those were traced.
 */
pak_ns_t pak_path_stats_mpi_mean(struct pak_path_stats const *stats);
pak_ns_t pak_path_stats_work_mean(struct pak_path_stats const *stats);

/* max / mean, or 0 if there is no mean. */
double pak_path_stats_imbalance(struct pak_path_stats const *stats);

/* A timer that a rank never started is a top-level path without calls. This unlinks
 * those that another rank of the component did start. False without memory. */
bool pak_profile_hide_placeholders(struct pak_profile *profile);

/* A form for sending between ranks of one run, to be freed by the caller; or NULL. */
char *pak_profile_pack(struct pak_profile const *profile, size_t *length);

/* Adds no path past PAK_MAX_CALL_PATHS, so that ranks with names of their own cannot make a
 * profile grow with their number. False without memory. What it leaves out is counted. */
bool pak_profile_merge_packed(struct pak_profile *profile, char const *packed, size_t length);

#endif
