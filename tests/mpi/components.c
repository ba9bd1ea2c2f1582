/* How a rank gets its component, and what follows for files and the stride. */
#include "scenario.h"

/* ARGUMENTS: the component's name, this rank's place in it, and its size. */
static void named_late(struct pak *pak)
{
    trace_region(pak, "early");
    CHECK_OK(pak_flush_trace(pak));
    int spanning = start_region(pak, "spanning");
    pak_set_component(pak, argument(0), int_argument(1), int_argument(2));
    trace_region(pak, "late");
    CHECK_OK(pak_trace_stop(pak, spanning));
    time_calls(pak, "step", 1);
    CHECK_OK(pak_report(pak, NULL));
}

static void named_twice(struct pak *pak)
{
    pak_set_component(pak, "first", 1, 2);
    pak_set_component(pak, "second", 0, 3);
    trace_region(pak, "step");
}

static void impossible_place(struct pak *pak)
{
    pak_set_component(pak, "bad", 2, 2);
    pak_set_component(pak, "bad", -1, 2);
    pak_set_component(pak, "good", 0, 1);
}

static void named_by_event(struct pak *pak)
{
    trace_region(pak, "early");
    trace_put(pak, "sst", "ocean");
    trace_put(pak, "cover", "ice");
    trace_region(pak, "late");
    CHECK_OK(pak_report(pak, NULL));
}

static void event_then_call(struct pak *pak)
{
    trace_put(pak, "cover", "ice");
    pak_set_component(pak, "ocean", 0, 1);
    trace_region(pak, "late");
    CHECK_OK(pak_report(pak, NULL));
}

struct scenario const scenarios[] = {
    SCENARIO(named_late, WITH_PAK),       SCENARIO(named_twice, WITH_PAK),
    SCENARIO(impossible_place, WITH_PAK), SCENARIO(named_by_event, WITH_PAK),
    SCENARIO(event_then_call, WITH_PAK),  {0},
};
