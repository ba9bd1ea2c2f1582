/* Members of a communicator that made different calls as the same collective. */
#ifndef PAK_ANALYSIS_HANG_MISMATCH_H
#define PAK_ANALYSIS_HANG_MISMATCH_H

#include "analysis/hang/waits.h"

/* What one member called. */
struct hang_member_call {
    int64_t seq;
    char const *name;
    int64_t root; /* absent if the members differ in more than that */
    size_t rank;
    struct pak_row const *row; /* NULL if it is no longer open */
    bool is_minority;
};

/* A zeroed struct means no mismatch. Free `calls`. */
struct hang_mismatch {
    int64_t comm;
    struct hang_member_call *calls; /* equal calls together, the minority first, then by rank */
    size_t count;
};

bool hang_member_calls_agree(struct hang_member_call const *a, struct hang_member_call const *b);

/* The first disagreement on a communicator of which a member cannot go on. `held` is by node. */
struct hang_mismatch hang_mismatch_find(struct hang_job const *job, struct hang_waits const *waits,
                                        bool const *held);

#endif
