/* Members of a communicator that made different calls as the same collective. */
#ifndef PAK_ANALYSIS_HANG_MISMATCH_H
#define PAK_ANALYSIS_HANG_MISMATCH_H

#include "analysis/hang/waits.h"

/* What one member called. */
struct hang_vote {
    int64_t seq;
    char const *name;
    int64_t root; /* absent if the members differ in more than that */
    size_t rank;
    struct pak_row const *row; /* NULL if it is no longer open */
    bool is_outvoted;
};

/* All zero is none; free `votes`. */
struct hang_mismatch {
    int64_t comm;
    struct hang_vote *votes; /* equal calls together, the outvoted first, then by rank */
    size_t count;
};

bool hang_votes_agree(struct hang_vote const *a, struct hang_vote const *b);

/* The first disagreement on a communicator of which a member cannot go on. `held` is by node. */
struct hang_mismatch hang_mismatch_find(struct hang_job const *job, struct hang_waits const *waits,
                                        bool const *held);

#endif
