/* Traced events, and the settings that choose among them. */
#include "scenario.h"

#include <math.h>
#include <yac_pak.h>

/* ARGUMENTS: how many events, and the capacity for pak_new. */
static void counted(struct pak *pak)
{
    pak = pak_new(MPI_COMM_WORLD, int_argument(1));
    int step = pak_register(pak, "step");
    for (int i = 0; i < int_argument(0); i++) {
        CHECK_OK(pak_start(pak, step));
        CHECK_OK(pak_stop(pak, step));
    }
    CHECK_OK(pak_report(pak, NULL));
    pak_delete(pak);
}

/* Each rank prints the answers as one line of JSON. */
static void queries(struct pak *pak)
{
    char const *config = pak_get_config_output_path(pak);
    printf("{\"trace\": %d, \"setup\": %d, \"levels\": [%d, %d, %d], \"config\": \"%s\"}\n",
           pak_trace_is_enabled(pak), pak_setup_trace_is_enabled(pak),
           pak_region_trace_is_enabled(pak, PAK_TRACE_LEVEL_COARSE),
           pak_region_trace_is_enabled(pak, PAK_TRACE_LEVEL_MEDIUM),
           pak_region_trace_is_enabled(pak, PAK_TRACE_LEVEL_FINE), config ? config : "NULL");
}

static void stop_if_recorded(struct pak *pak, int handle, int recorded)
{
    CHECK(recorded ? handle >= 0 : handle == PAK_NOT_RECORDED);
    CHECK_OK(pak_trace_stop(pak, handle));
}

static void every_kind(struct pak *pak)
{
    for (int type = PAK_EVENT_TYPE_INIT; type <= PAK_EVENT_TYPE_FINALIZE; type++)
        stop_if_recorded(pak, pak_trace_start_setup(pak, "setup", type),
                         pak_setup_trace_is_enabled(pak));
    for (int type = PAK_EVENT_TYPE_GET; type <= PAK_EVENT_TYPE_WAIT; type++) {
        if (type == PAK_EVENT_TYPE_REGION)
            continue;
        int handle =
            pak_trace_start_ex(pak, "field", NULL, NULL, type, -1, NULL, -1, PAK_TRACE_LEVEL_FINE);
        stop_if_recorded(pak, handle, pak_trace_is_enabled(pak));
    }
    for (int level = PAK_TRACE_LEVEL_COARSE; level <= PAK_TRACE_LEVEL_FINE; level++) {
        int handle = pak_trace_start_ex(pak, numbered("level", level), NULL, NULL,
                                        PAK_EVENT_TYPE_REGION, -1, NULL, -1, level);
        stop_if_recorded(pak, handle, pak_region_trace_is_enabled(pak, level));
    }
    time_calls(pak, "timer", 1);
    CHECK_OK(pak_flush_trace(pak));
    CHECK_OK(pak_report(pak, NULL));
}

/* Uses all 16 functions under YAC's names. */
static void yac_names(struct pak *unused)
{
    (void)unused;
    struct yac_pak *pak = yac_pak_new(MPI_COMM_WORLD, 0);
    yac_pak_set_component(pak, "atm", world_rank, world_size);
    CHECK(yac_pak_trace_is_enabled(pak) && yac_pak_setup_trace_is_enabled(pak));
    CHECK(yac_pak_region_trace_is_enabled(pak, YAC_PAK_TRACE_LEVEL_COARSE));
    CHECK(!yac_pak_get_config_output_path(pak));

    int handle = yac_pak_trace_start_setup(pak, "enddef", YAC_PAK_EVENT_TYPE_ENDDEF);
    CHECK_OK(yac_pak_trace_stop(pak, handle));
    int step = yac_pak_register(pak, "step");
    CHECK_OK(yac_pak_start(pak, step));
    handle = yac_pak_trace_start_ex(pak, "sst", "ice", "r2b4", YAC_PAK_EVENT_TYPE_PUT, 3,
                                    "2000-02-30T06:00:00", YAC_PAK_ACTION_PUT_FOR_RESTART,
                                    YAC_PAK_TRACE_LEVEL_COARSE);
    CHECK_OK(yac_pak_trace_stop(pak, handle));
    CHECK_OK(yac_pak_stop(pak, step));
    double now = MPI_Wtime();
    CHECK_OK(yac_pak_trace_record(pak, "wind", NULL, "r2b5", YAC_PAK_EVENT_TYPE_GET, now, now));

    CHECK_OK(yac_pak_flush_trace(pak));
    CHECK_OK(yac_pak_report(pak, NULL));
    yac_pak_delete(pak);
}

/* ARGUMENTS: the action of the put on each day of January. */
static void actions(struct pak *pak)
{
    for (int i = 0; i < argument_count(); i++) {
        int handle = pak_trace_start_ex(pak, "sst", NULL, "grid", PAK_EVENT_TYPE_PUT, 1,
                                        numbered("2000-01-0", i + 1), int_argument(i),
                                        PAK_TRACE_LEVEL_COARSE);
        CHECK_OK(pak_trace_stop(pak, handle));
    }
}

/* ARGUMENTS: for each put, its action at the start and at the stop. */
static void actions_at_stop(struct pak *pak)
{
    int handle = PAK_NOT_RECORDED;
    CHECK_OK(pak_trace_stop_as(pak, handle, PAK_ACTION_NONE));
    for (int i = 0; i < argument_count(); i += 2) {
        handle = pak_trace_start_ex(pak, "sst", NULL, NULL, PAK_EVENT_TYPE_PUT, -1,
                                    numbered("2000-01-0", i / 2 + 1), int_argument(i),
                                    PAK_TRACE_LEVEL_COARSE);
        CHECK_OK(pak_trace_stop_as(pak, handle, int_argument(i + 1)));
    }
    CHECK_OK(pak_trace_stop_as(NULL, handle, PAK_ACTION_NONE));
    CHECK_EQUAL(pak_trace_stop_as(pak, handle, PAK_ACTION_NONE), PAK_ERR_HANDLE);
}

static void stopped_in_any_order(struct pak *pak)
{
    int a = start_region(pak, "a");
    int b = start_region(pak, "b");
    int c = start_region(pak, "c");
    CHECK_OK(pak_trace_stop(pak, b));
    CHECK_OK(pak_trace_stop(pak, a));
    trace_region(pak, "d");
    CHECK_OK(pak_trace_stop(pak, c));
}

/* ARGUMENT: how many later events must not be mistaken for the first. */
static void stale_handle(struct pak *pak)
{
    int stale = start_region(pak, "first");
    CHECK_OK(pak_trace_stop(pak, stale));
    CHECK_EQUAL(pak_trace_stop(pak, stale), PAK_ERR_HANDLE);
    CHECK_EQUAL(pak_trace_stop(pak, stale + 12345), PAK_ERR_HANDLE);
    for (int i = 0; i < int_argument(0); i++) {
        int handle = start_region(pak, "later");
        CHECK_EQUAL(pak_trace_stop(pak, stale), PAK_ERR_HANDLE);
        CHECK_OK(pak_trace_stop(pak, handle));
    }
}

static int record_get(struct pak *pak, double tstart, double tend)
{
    return pak_trace_record(pak, "bad", NULL, NULL, PAK_EVENT_TYPE_GET, tstart, tend);
}

static void bad_arguments(struct pak *pak)
{
    pak_event_type_t const no_type = PAK_EVENT_TYPE_WAIT + world_size;
    pak_trace_level_t const no_level = PAK_TRACE_LEVEL_FINE + world_size;
    double now = MPI_Wtime();
    CHECK_EQUAL(pak_trace_start_setup(pak, "bad", no_type), PAK_ERR_ARGUMENT);
    CHECK_EQUAL(
        pak_trace_start_ex(pak, "bad", NULL, NULL, no_type, 0, NULL, 0, PAK_TRACE_LEVEL_COARSE),
        PAK_ERR_ARGUMENT);
    CHECK_EQUAL(
        pak_trace_start_ex(pak, "bad", NULL, NULL, PAK_EVENT_TYPE_REGION, 0, NULL, 0, no_level),
        PAK_ERR_ARGUMENT);
    CHECK_EQUAL(pak_trace_record(pak, "bad", NULL, NULL, no_type, now, now), PAK_ERR_ARGUMENT);
    CHECK_EQUAL(record_get(pak, now, now - 1), PAK_ERR_ARGUMENT);
    CHECK_EQUAL(record_get(pak, NAN, now), PAK_ERR_ARGUMENT);
    CHECK_EQUAL(record_get(pak, now, INFINITY), PAK_ERR_ARGUMENT);
    CHECK_EQUAL(record_get(pak, now, 1e300), PAK_ERR_ARGUMENT);
    trace_region(pak, "good");
}

static void flushed_repeatedly(struct pak *pak)
{
    for (int round = 0; round < 3; round++) {
        trace_regions(pak, numbered("round", round), 4);
        CHECK_OK(pak_flush_trace(pak));
        CHECK_OK(pak_flush_trace(pak));
    }
}

struct scenario const scenarios[] = {
    SCENARIO(counted, WITH_MPI),
    SCENARIO(queries, WITH_PAK),
    SCENARIO(every_kind, WITH_PAK),
    SCENARIO(yac_names, WITH_MPI),
    SCENARIO(actions, WITH_PAK),
    SCENARIO(actions_at_stop, WITH_PAK),
    SCENARIO(stopped_in_any_order, WITH_PAK),
    SCENARIO(stale_handle, WITH_PAK),
    SCENARIO(bad_arguments, WITH_PAK),
    SCENARIO(flushed_repeatedly, WITH_PAK),
    {0},
};
