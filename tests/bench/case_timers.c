/* pak_start and pak_stop. */
#include "bench.h"
#include "evidence.h"
#include "workload.h"

#include <stdlib.h>

struct timers {
    struct pak *pak;
    struct workload_nests nests;
};

static void *open_timers(char const *write_mode)
{
    struct timers *timers = bench_alloc(sizeof *timers);
    timers->pak = workload_new_pak(write_mode);
    workload_register_timers(timers->pak, &timers->nests);
    return timers;
}

static void *open_untraced(void)
{
    return open_timers(NULL);
}

static void *open_traced(void)
{
    return open_timers("at_finalize");
}

/* The same timers as a tree of 4, 16 and 80, in which each has one parent. */
static void *make_tree(struct timers *timers)
{
    struct workload_nests const all = timers->nests;
    for (int n = 0; n < WORKLOAD_TIMERS; n++) {
        timers->nests.timers[n][0] = all.timers[n % 4][0];
        timers->nests.timers[n][1] = all.timers[4 + n % 16][0];
        timers->nests.timers[n][2] = all.timers[20 + n % 80][0];
    }
    return timers;
}

static void *open_untraced_tree(void)
{
    return make_tree(open_untraced());
}

static void *open_traced_tree(void)
{
    return make_tree(open_traced());
}

static void run_timers(void *state)
{
    struct timers *timers = state;
    workload_run_timers(timers->pak, &timers->nests);
}

static void finish_timers(void *state, long operations)
{
    struct timers *timers = state;
    bench_expect("timer calls in the report", evidence_reported_calls(timers->pak), operations);
    pak_delete(timers->pak);
    free(timers);
}

static void finish_traced(void *state, long operations)
{
    finish_timers(state, operations);
    struct evidence_rows rows = evidence_read_rows(EVIDENCE_TRACE, EVIDENCE_TIMER_ROW);
    bench_expect("timer rows", rows.count, WORKLOAD_EVENTS);
    bench_expect("timer rows, kept or dropped", rows.count + rows.dropped, operations);
}

static struct bench_case const cases[] = {
    {
        .name = "timer",
        .summary = "start + stop, 3 deep among 100 timers, tracing off",
        .operations = WORKLOAD_PAIRS,
        .open = open_untraced,
        .run = run_timers,
        .finish = finish_timers,
    },
    {
        .name = "timer-traced",
        .summary = "the same, traced into the ring",
        .operations = WORKLOAD_PAIRS,
        .open = open_traced,
        .run = run_timers,
        .finish = finish_traced,
    },
    {
        .name = "tree",
        .summary = "timer, with one parent for each timer instead of three",
        .operations = WORKLOAD_PAIRS,
        .open = open_untraced_tree,
        .run = run_timers,
        .finish = finish_timers,
    },
    {
        .name = "tree-traced",
        .summary = "the same, traced into the ring",
        .operations = WORKLOAD_PAIRS,
        .open = open_traced_tree,
        .run = run_timers,
        .finish = finish_traced,
    },
    {0},
};

static struct bench_goal const goals[] = {
    {"timer", "floor", BENCH_AT_MOST, 1.5},
    {"timer-traced", "floor", BENCH_AT_MOST, 2},
    {"tree", "floor", BENCH_AT_MOST, 1.5},
    {"tree-traced", "floor", BENCH_AT_MOST, 2},
    {0},
};

BENCH_SUITE(cases, goals)
