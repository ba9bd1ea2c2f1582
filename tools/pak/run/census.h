/* Who should have left files, and did not. */
#ifndef PAK_RUN_CENSUS_H
#define PAK_RUN_CENSUS_H

#include "run/snapshot.h"

struct pak_headcount {
    size_t part;
    /* Pooled. NULL stands for the ranks of that pak that no declared component accounts
     * for; with a stride, its `missing` is a lower bound. */
    char const *component;
    int64_t size;
    int64_t present;  /* with readable files */
    int64_t missing;  /* writers without readable files */
    int64_t left_out; /* by the stride: unknown, not missing */
    /* In a preloaded run the `missing` may simply not have run under the library. */
    bool may_be_untraced;
    /* The sorted world ranks of the missing, where the files show them: all or none. */
    int *missing_ranks;
    size_t missing_rank_count;
};

struct pak_census {
    struct pak_headcount *components;
    size_t count;
};

struct pak_census pak_census_take(struct pak_run const *run, struct pak_snapshots const *snapshots);
void pak_census_free(struct pak_census *census);

#endif
