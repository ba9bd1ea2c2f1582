/* Durations, and the time axis that all ranks share. */
#include "scenario.h"

#include <time.h>

static long long monotonic_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000LL + now.tv_nsec;
}

/* Sleeps for each ARGUMENT's milliseconds in an event, and prints bounds on its nanoseconds. */
static void bracketed(struct pak *pak)
{
    for (int i = 0; i < argument_count(); i++) {
        long long before_start = monotonic_ns();
        int handle = start_region(pak, "sleep");
        long long after_start = monotonic_ns();
        sleep_ms(int_argument(i));
        long long before_stop = monotonic_ns();
        CHECK_OK(pak_trace_stop(pak, handle));
        long long after_stop = monotonic_ns();
        printf("%lld %lld\n", before_stop - after_start, after_stop - before_start);
    }
}

static void recorded(struct pak *pak)
{
    sleep_ms(20);
    int outer = start_region(pak, "outer");
    double start = MPI_Wtime();
    sleep_ms(20);
    CHECK_OK(pak_trace_stop(pak, outer));
    sleep_ms(20);
    CHECK_OK(pak_trace_record(pak, "sst", "ice", "r2b4", PAK_EVENT_TYPE_GET, start, start + 0.015));
    CHECK_OK(pak_trace_record(pak, "past", NULL, NULL, PAK_EVENT_TYPE_REGION, start - 100, start));
}

/* The ranks have one event each, strictly in rank order. */
static void relay(struct pak *pak)
{
    for (int turn = 0; turn < world_size; turn++) {
        if (turn == world_rank) {
            int handle = start_region(pak, "turn");
            sleep_ms(10);
            CHECK_OK(pak_trace_stop(pak, handle));
        }
        MPI_Barrier(MPI_COMM_WORLD);
    }
    CHECK_OK(pak_report(pak, NULL));
}

struct scenario const scenarios[] = {
    SCENARIO(bracketed, WITH_PAK),
    SCENARIO(recorded, WITH_PAK),
    SCENARIO(relay, WITH_PAK),
    {0},
};
