/* Groups the ranks that have the same component, state, open events and folded stacks. */
#ifndef PAK_ANALYSIS_HANG_GROUPS_H
#define PAK_ANALYSIS_HANG_GROUPS_H

#include "analysis/hang/threads.h"
#include "analysis/hang/verdict.h"

struct hang_frame {
    struct pak_snapshot const *pak;
    struct pak_row const *row;
    struct pak_location const *site; /* of an MPI call, else NULL */
    bool starts_thread;
};

struct hang_member {
    struct hang_rank const *rank;
    bool is_culprit;
    char const *state;        /* as in the JSON */
    struct hang_frame *stack; /* by pak and thread, outermost first */
    size_t depth;
    struct hang_threads threads;
    size_t place; /* the same for all of a group */
};

struct hang_group {
    struct hang_member const *members; /* by world rank; the first stands for all */
    size_t count;
    int *world_ranks;
    char const **hosts; /* sorted, without repeats */
    size_t host_count;
    pak_ns_t least_quiet; /* time without a start or stop */
    pak_ns_t most_quiet;
};

struct hang_groups {
    struct hang_group *items; /* culprits first, then the odd ones out; closed and unknown last */
    size_t count;
    struct hang_member *members;
    size_t member_count;
};

struct hang_groups hang_groups_form(struct hang_diagnosis const *diagnosis);
void hang_groups_free(struct hang_groups *groups);

#endif
