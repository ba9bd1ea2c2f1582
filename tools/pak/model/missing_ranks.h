/* Finds the ranks that should have left files and did not, by component. */
#ifndef PAK_MODEL_MISSING_RANKS_H
#define PAK_MODEL_MISSING_RANKS_H

#include "model/processes.h"

struct pak_missing_group {
    size_t part;
    /* Pooled. NULL stands for the ranks of that pak that no declared component accounts
     * for; with a stride, its `missing` is a lower bound. */
    char const *component;
    int64_t size;
    int64_t present;    /* with readable files */
    int64_t on_standby; /* of those: left out by the stride, but stuck or failed */
    int64_t missing;    /* writers without readable files */
    int64_t left_out;   /* by the stride: unknown, not missing */
    /* In a preloaded run the `missing` may simply not have run under the library. */
    bool may_be_untraced;
    /* The sorted world ranks of the missing; empty unless the files identify all of them. */
    int *missing_ranks;
    size_t missing_rank_count;
};

struct pak_missing_ranks {
    struct pak_missing_group *components;
    size_t count;
    /* The sums; `missing` is without the `untraced`. */
    int64_t missing, untraced, left_out;
};

struct pak_missing_ranks pak_missing_ranks_find(struct pak_run const *run,
                                                struct pak_snapshots const *snapshots);
void pak_missing_ranks_free(struct pak_missing_ranks *all);

#endif
