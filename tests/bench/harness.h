/* What the parts of the harness share. Cases need only bench.h. */
#ifndef PAK_BENCH_HARNESS_H
#define PAK_BENCH_HARNESS_H

#include "bench.h"

enum { BENCH_MAX_ENTRIES = 128, BENCH_MAX_ROUNDS = 10000 };

struct bench_entry {
    struct bench_case const *spec;
    bool selected;
    void *state;
    long rounds_done; /* since it was opened */
    double *samples;  /* nanoseconds per operation in each round, or the one measured value */
    size_t sample_count;
};

struct bench_plan {
    struct bench_entry entries[BENCH_MAX_ENTRIES];
    size_t entry_count;
    struct bench_goal goals[BENCH_MAX_ENTRIES];
    size_t goal_count;
};

/* NULL if this build has no such case. */
struct bench_entry *bench_find(struct bench_plan *plan, char const *name);

/* Fills in the samples of the selected cases. Their files go below parent and are removed. */
void bench_run(struct bench_plan *plan, char const *parent, size_t rounds);

void bench_print_results(struct bench_plan *plan);

#endif
