/* Timers and the collective report. */
#include "scenario.h"

static void nested(struct pak *pak)
{
    int outer = start_timer(pak, "outer");
    sleep_ms(2 + 10 * world_rank);
    for (int i = 0; i < 3; i++) {
        int inner = start_timer(pak, "inner");
        sleep_ms(2);
        CHECK_OK(pak_stop(pak, inner));
    }
    CHECK_OK(pak_stop(pak, outer));
    CHECK_OK(pak_report(pak, NULL));
}

static void two_callers(struct pak *pak)
{
    for (int i = 1; i <= 2; i++) {
        int caller = start_timer(pak, numbered("caller", i));
        time_calls(pak, "shared", i);
        CHECK_OK(pak_stop(pak, caller));
    }
    CHECK_OK(pak_report(pak, NULL));
}

/* ARGUMENT: timers per rank. */
static void disjoint(struct pak *pak)
{
    int count = int_argument(0);
    for (int i = 0; i < count; i++)
        time_calls(pak, numbered("timer", world_rank * count + i), world_rank + 1);
    CHECK_OK(pak_report(pak, NULL));
}

static void reordered(struct pak *pak)
{
    for (int i = 0; i < 3; i++) {
        int which = (i + world_rank) % 3;
        time_calls(pak, numbered("timer", which), which + 1);
    }
    CHECK_OK(pak_report(pak, NULL));
}

static void no_timers(struct pak *pak)
{
    CHECK_OK(pak_report(pak, NULL));
}

static void last_rank_only(struct pak *pak)
{
    if (world_rank == world_size - 1)
        time_calls(pak, "lonely", 2);
    CHECK_OK(pak_report(pak, NULL));
}

static void registered_twice(struct pak *pak)
{
    int first = pak_register(pak, "first");
    int second = pak_register(pak, "second");
    CHECK(first >= 0 && second >= 0 && first != second);
    CHECK_EQUAL(pak_register(pak, "first"), first);
    time_calls(pak, "first", 2);
    CHECK_OK(pak_report(pak, NULL));
}

static void unmatched_stops(struct pak *pak)
{
    int idle = pak_register(pak, "idle");
    int outer = start_timer(pak, "outer");
    for (int i = 0; i < 1000000; i++)
        CHECK_EQUAL(pak_stop(pak, idle), PAK_ERR_NOT_RUNNING);
    time_calls(pak, "inner", 3);
    CHECK_OK(pak_stop(pak, outer));
    CHECK_OK(pak_report(pak, NULL));
}

static void bad_indices(struct pak *pak)
{
    int const bad[] = {pak_register(pak, "only") + 1, 1 << 30, -100};
    for (int i = 0; i < 3; i++) {
        CHECK_EQUAL(pak_start(pak, bad[i]), PAK_ERR_TIMER_INDEX);
        CHECK_EQUAL(pak_stop(pak, bad[i]), PAK_ERR_TIMER_INDEX);
    }
    CHECK_OK(pak_start(pak, PAK_NOT_RECORDED));
    CHECK_OK(pak_stop(pak, PAK_NOT_RECORDED));
    time_calls(pak, "only", 1);
    CHECK_OK(pak_report(pak, NULL));
}

static void crossed(struct pak *pak)
{
    int a = start_timer(pak, "a");
    sleep_ms(5);
    int b = start_timer(pak, "b");
    sleep_ms(5);
    CHECK_OK(pak_stop(pak, a));
    sleep_ms(5);
    CHECK_OK(pak_stop(pak, b));
    time_calls(pak, "after", 1);
    CHECK_OK(pak_report(pak, NULL));
}

static void recursive(struct pak *pak)
{
    int timer = pak_register(pak, "solve");
    for (int i = 0; i < 3; i++)
        CHECK_OK(pak_start(pak, timer));
    for (int i = 0; i < 3; i++) {
        sleep_ms(2);
        CHECK_OK(pak_stop(pak, timer));
    }
    CHECK_OK(pak_report(pak, NULL));
}

/* All ranks but 0 report in the middle of a timer. */
static void still_running(struct pak *pak)
{
    int total = start_timer(pak, "total");
    time_calls(pak, "step", 1);
    sleep_ms(20);
    if (world_rank == 0)
        CHECK_OK(pak_stop(pak, total));
    CHECK_OK(pak_report(pak, NULL));
    if (world_rank != 0)
        CHECK_OK(pak_stop(pak, total));
}

static void repeated_reports(struct pak *pak)
{
    for (int i = 0; i < 3; i++) {
        time_calls(pak, "step", 2);
        CHECK_OK(pak_report(pak, NULL));
    }
}

static void report_to_file(struct pak *pak)
{
    FILE *out = fopen(numbered("report", world_rank), "w");
    CHECK(out);
    time_calls(pak, "step", 1);
    CHECK_OK(pak_report(pak, out));
    CHECK_OK(fclose(out));
}

struct scenario const scenarios[] = {
    SCENARIO(nested, WITH_PAK),
    SCENARIO(two_callers, WITH_PAK),
    SCENARIO(disjoint, WITH_PAK),
    SCENARIO(reordered, WITH_PAK),
    SCENARIO(no_timers, WITH_PAK),
    SCENARIO(last_rank_only, WITH_PAK),
    SCENARIO(registered_twice, WITH_PAK),
    SCENARIO(unmatched_stops, WITH_PAK),
    SCENARIO(bad_indices, WITH_PAK),
    SCENARIO(crossed, WITH_PAK),
    SCENARIO(recursive, WITH_PAK),
    SCENARIO(still_running, WITH_PAK),
    SCENARIO(repeated_reports, WITH_PAK),
    SCENARIO(report_to_file, WITH_PAK),
    {0},
};
