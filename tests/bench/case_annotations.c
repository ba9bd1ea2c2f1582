/* Timers by name and by scope. */
#include "bench.h"
#include "evidence.h"
#include "workload.h"

#include <stdlib.h>

struct annotations {
    struct pak *pak;
    struct workload_nests nests;
    int outer, middle, inner;
};

static void *open_annotations(void)
{
    struct annotations *state = bench_alloc(sizeof *state);
    state->pak = workload_new_pak(NULL);
    workload_register_timers(state->pak, &state->nests);
    state->outer = pak_register(state->pak, "timer_outer");
    state->middle = pak_register(state->pak, "timer_middle");
    state->inner = pak_register(state->pak, "timer_inner");
    return state;
}

static void run_indices(void *opened)
{
    struct annotations const *state = opened;
    for (int i = 0; i < WORKLOAD_PAIRS / WORKLOAD_DEPTH; i++) {
        pak_start(state->pak, state->outer);
        pak_start(state->pak, state->middle);
        pak_start(state->pak, state->inner);
        pak_stop(state->pak, state->inner);
        pak_stop(state->pak, state->middle);
        pak_stop(state->pak, state->outer);
    }
}

static void run_scopes(void *opened)
{
    struct annotations const *state = opened;
    for (int i = 0; i < WORKLOAD_PAIRS / WORKLOAD_DEPTH; i++) {
        PAK_SCOPE(state->pak, "timer_outer");
        PAK_SCOPE(state->pak, "timer_middle");
        PAK_SCOPE(state->pak, "timer_inner");
    }
}

static void begin_by_name(void *pak, struct workload_timer *timer)
{
    pak_begin(pak, timer->name);
}

static void end_by_name(void *pak, struct workload_timer *timer)
{
    pak_end(pak, timer->name);
}

static void run_names(void *opened)
{
    struct annotations *state = opened;
    workload_run_nests(&state->nests, begin_by_name, end_by_name, state->pak);
}

static void finish_annotations(void *opened, long operations)
{
    struct annotations *state = opened;
    bench_expect("timer calls in the report", evidence_reported_calls(state->pak), operations);
    pak_delete(state->pak);
    free(state);
}

#define CASE(case_name, case_summary, function)                                                    \
    {                                                                                              \
        .name = (case_name), .summary = (case_summary), .operations = WORKLOAD_PAIRS,              \
        .open = open_annotations, .run = (function), .finish = finish_annotations                  \
    }

static struct bench_case const cases[] = {
    CASE("scope", "PAK_SCOPE, one nest of 3, tracing off", run_scopes),
    CASE("scope-by-index", "the same nest with start + stop", run_indices),
    CASE("by-name", "timer, with begin + end", run_names),
    {0},
};

static struct bench_goal const goals[] = {
    {"scope", "scope-by-index", BENCH_AT_MOST, 1.1},
    {"by-name", "floor", BENCH_AT_MOST, 2.5},
    {0},
};

BENCH_SUITE(cases, goals)
