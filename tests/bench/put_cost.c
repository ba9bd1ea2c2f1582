#include "put_cost.h"

#include "bench.h"

#include <dlfcn.h>
#include <pak.h>
#include <stdio.h>

enum { ROUNDS = 201, CALLS = 1000 };

void *bench_real_function(char const *symbol)
{
    return dlsym(RTLD_DEFAULT, symbol);
}

static void trace_events(int count)
{
    struct pak *const pak = pak_default();
    for (int i = 0; i < count; i++)
        pak_trace_stop(pak, pak_trace_start_ex(pak, "event", NULL, "grid", PAK_EVENT_TYPE_PUT, -1,
                                               "2000-01-01T00:00:00", PAK_ACTION_NONE,
                                               PAK_TRACE_LEVEL_COARSE));
}

static double time_of(bench_puts *run)
{
    uint64_t const start = bench_nanoseconds();
    run(CALLS);
    return (double)(bench_nanoseconds() - start) / CALLS;
}

void bench_put_cost(bench_puts *traced, bench_puts *direct)
{
    enum { PUT, ADDED, EVENT, RATIO, FIGURES };
    static double figures[FIGURES][ROUNDS];
    for (int i = 0; i < ROUNDS; i++) {
        figures[PUT][i] = time_of(direct);
        figures[ADDED][i] = time_of(traced) - figures[PUT][i];
        figures[EVENT][i] = time_of(trace_events);
        figures[RATIO][i] = figures[ADDED][i] / figures[EVENT][i];
    }
    printf("cost %d", ROUNDS * CALLS);
    for (int i = 0; i < FIGURES; i++)
        printf(" %f", bench_median(figures[i], ROUNDS));
    putchar('\n');
}
