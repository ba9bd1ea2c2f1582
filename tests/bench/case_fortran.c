/* pak_begin and pak_end through pak_mod. The loop is in fortran_nests.f90. */
#include "bench.h"
#include "evidence.h"
#include "workload.h"

#include <stdlib.h>
#include <string.h>

enum { EXACT_LENGTH = sizeof WORKLOAD_TIMER_PREFIX "00" - 1, PADDED_LENGTH = 32 };

void fortran_run_nests(struct pak *pak, char const *names, int name_length, int nests, int sweeps);

struct timers {
    struct pak *pak;
    int name_length;
    char names[WORKLOAD_TIMERS * WORKLOAD_DEPTH * PADDED_LENGTH];
};

static void *open_timers(int name_length)
{
    struct timers *timers = bench_alloc(sizeof *timers);
    timers->pak = workload_new_pak(NULL);
    timers->name_length = name_length;
    memset(timers->names, ' ', sizeof timers->names);

    struct workload_nests nests;
    workload_make_nests(&nests, NULL, NULL);
    char *name = timers->names;
    for (int n = 0; n < WORKLOAD_TIMERS; n++)
        for (int depth = 0; depth < WORKLOAD_DEPTH; depth++, name += name_length)
            memcpy(name, nests.timers[n][depth].name, EXACT_LENGTH);
    return timers;
}

static void *open_exact(void)
{
    return open_timers(EXACT_LENGTH);
}

static void *open_padded(void)
{
    return open_timers(PADDED_LENGTH);
}

static void run_timers(void *state)
{
    struct timers *timers = state;
    fortran_run_nests(timers->pak, timers->names, timers->name_length, WORKLOAD_TIMERS,
                      WORKLOAD_SWEEPS);
}

static void finish_timers(void *state, long operations)
{
    struct timers *timers = state;
    bench_expect("timer calls in the report", evidence_reported_calls(timers->pak), operations);
    pak_delete(timers->pak);
    free(timers);
}

static struct bench_case const cases[] = {
    {
        .name = "fortran-name",
        .summary = "begin + end by name from Fortran, with the timers of timer",
        .operations = WORKLOAD_PAIRS,
        .open = open_exact,
        .run = run_timers,
        .finish = finish_timers,
    },
    {
        .name = "fortran-padded",
        .summary = "the same, with names padded to 32 characters",
        .operations = WORKLOAD_PAIRS,
        .open = open_padded,
        .run = run_timers,
        .finish = finish_timers,
    },
    {0},
};

static struct bench_goal const goals[] = {
    {"fortran-name", "floor", BENCH_AT_MOST, 2.5},
    {"fortran-padded", "floor", BENCH_AT_MOST, 2.5},
    {0},
};

BENCH_SUITE(cases, goals)
