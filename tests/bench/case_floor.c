/* The least that any timer can cost. */
#include "bench.h"

#include <stdlib.h>

enum { PAIRS = 12000 };

static void *open_floor(void)
{
    return bench_alloc(sizeof(uint64_t));
}

static void run_floor(void *state)
{
    uint64_t elapsed = 0;
    for (int i = 0; i < PAIRS; i++) {
        uint64_t start = bench_ticks();
        elapsed += bench_ticks() - start;
    }
    *(uint64_t *)state += elapsed;
}

static void finish_floor(void *state, long operations)
{
    if (*(uint64_t *)state == 0)
        bench_fail("the cycle counter stood still for %ld pairs of reads", operations);
    free(state);
}

static struct bench_case const cases[] = {
    {
        .name = "floor",
        .summary = "two bare reads of the cycle counter",
        .operations = PAIRS,
        .open = open_floor,
        .run = run_floor,
        .finish = finish_floor,
    },
    {0},
};

static struct bench_goal const goals[] = {{0}};

BENCH_SUITE(cases, goals)
