/* Members of a communicator that made different calls as the same collective. */
#ifndef PAK_ANALYSIS_HANG_MISMATCH_H
#define PAK_ANALYSIS_HANG_MISMATCH_H

#include "analysis/hang/waits.h"

/* What one member called. */
struct hang_member_call {
    int64_t seq;
    char const *name;
    int64_t root; /* these two are absent unless the members differ in them, and in nothing above */
    int64_t bytes;
    size_t rank;
    struct pak_row const *row; /* NULL if it is no longer open */
    bool is_minority;
};

/* A zeroed struct means no mismatch. Free `calls`. */
struct hang_mismatch {
    int64_t comm;
    struct hang_member_call *calls; /* equal calls together, the minority first, then by rank */
    size_t count;
    bool is_latent; /* only the bytes differed, and all have gone on, as MPI may let them */
};

bool hang_member_calls_agree(struct hang_member_call const *a, struct hang_member_call const *b);

/* The first disagreement on a communicator that has one of the ranks `in_trouble`. A latent one is
 * given only if there is no other. */
struct hang_mismatch hang_mismatch_find(struct hang_job const *job, struct hang_waits const *waits,
                                        bool const *in_trouble);

#endif
