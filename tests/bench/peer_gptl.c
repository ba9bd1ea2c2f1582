/* GPTL at its fastest: handles, and the cycle counter where it offers that. */
#include "bench.h"
#include "workload.h"

#ifdef HAVE_GPTL

#include <gptl.h>
#include <stdlib.h>

static int make_handle(void *tool, char const *name)
{
    (void)tool;
    int handle = 0;
    bench_expect("GPTLinit_handle", GPTLinit_handle(name, &handle), 0);
    return handle;
}

static void *open_gptl(void)
{
    struct workload_nests *nests = bench_alloc(sizeof *nests);
#ifdef __x86_64__
    bench_expect("GPTLsetutr", GPTLsetutr(GPTLnanotime), 0);
#endif
    bench_expect("GPTLinitialize", GPTLinitialize(), 0);
    workload_make_nests(nests, make_handle, NULL);
    return nests;
}

static void start_timer(void *tool, struct workload_timer *timer)
{
    (void)tool;
    GPTLstart_handle(timer->name, &timer->id);
}

static void stop_timer(void *tool, struct workload_timer *timer)
{
    (void)tool;
    GPTLstop_handle(timer->name, &timer->id);
}

static void run_gptl(void *state)
{
    workload_run_nests(state, start_timer, stop_timer, NULL);
}

static void finish_gptl(void *state, long operations)
{
    struct workload_nests *nests = state;
    long calls = 0;
    for (int n = 0; n < WORKLOAD_TIMERS; n++) {
        int count = 0;
        bench_expect("GPTLget_count", GPTLget_count(nests->timers[n][0].name, 0, &count), 0);
        calls += count;
    }
    bench_expect("GPTL calls", calls, operations);
    GPTLfinalize();
    free(nests);
}

static struct bench_case const cases[] = {
    {
        .name = "gptl",
        .summary = "GPTL start + stop by handle, the same timers",
        .operations = WORKLOAD_PAIRS,
        .open = open_gptl,
        .run = run_gptl,
        .finish = finish_gptl,
    },
    {0},
};

static struct bench_goal const goals[] = {
    {"timer", "gptl", BENCH_COMPARE, 0},
    {0},
};

BENCH_SUITE(cases, goals)

#endif
