/* What a rank asked of the cores, and what it got. A rank that waits in MPI spins, and may well be
 * queued meanwhile, so the times are lower bounds for what lay outside its waits. */
#ifndef PAK_ANALYSIS_BALANCE_CAUSES_CORE_USE_H
#define PAK_ANALYSIS_BALANCE_CAUSES_CORE_USE_H

#include "read/comments.h"

/* All is 0 if the files do not tell. Times are seconds. */
struct core_use {
    int64_t threads; /* the busy ones, or 1 */
    struct pak_rank_list allowed;
    double free_cores; /* of its host, on average */
    double computing;  /* CPU time, over all threads */
    double queued;     /* over all threads, and within its waits too */
    double held_up;    /* the mean thread's time without a core */
};

/* The totals need PAK_READ_TRENDS. `other_waiting` is the rank's waiting outside MPI. */
struct core_use core_use_of(struct pak_read_totals const *totals, double other_waiting);

#endif
