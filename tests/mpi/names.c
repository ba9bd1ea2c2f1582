/* Users' strings, and the limits on them and on open events. */
#include "scenario.h"

#include <string.h>

static int start_with_text(struct pak *pak, char const *text)
{
    return pak_trace_start_ex(pak, text, text, text, PAK_EVENT_TYPE_GET, -1, text, -1,
                              PAK_TRACE_LEVEL_COARSE);
}

/* Each ARGUMENT becomes a timer, a finished event and an event that stays open. */
static void given(struct pak *pak)
{
    pak_set_component(pak, "model", world_rank, world_size);
    for (int i = 0; i < argument_count(); i++) {
        time_calls(pak, argument(i), 1);
        CHECK_OK(pak_trace_stop(pak, start_with_text(pak, argument(i))));
    }
    for (int i = 0; i < argument_count(); i++)
        CHECK(start_with_text(pak, argument(i)) >= 0);
    CHECK_OK(pak_report(pak, NULL));
}

/* Each ARGUMENT is the date of one event. */
static void dates(struct pak *pak)
{
    for (int i = 0; i < argument_count(); i++) {
        int handle = pak_trace_start_ex(pak, "sst", NULL, NULL, PAK_EVENT_TYPE_GET, -1, argument(i),
                                        -1, PAK_TRACE_LEVEL_COARSE);
        CHECK_OK(pak_trace_stop(pak, handle));
    }
}

static void null_strings(struct pak *pak)
{
    pak_set_component(pak, "model", world_rank, world_size);
    time_calls(pak, NULL, 1);
    CHECK_EQUAL(pak_register(pak, NULL), pak_register(pak, ""));
    CHECK_OK(pak_trace_stop(pak, start_with_text(pak, NULL)));
    CHECK_OK(pak_trace_stop(pak, pak_trace_start_setup(pak, NULL, PAK_EVENT_TYPE_INIT)));
    double now = MPI_Wtime();
    CHECK_OK(pak_trace_record(pak, NULL, NULL, NULL, PAK_EVENT_TYPE_PUT, now, now));
}

/* Passes each ARGUMENT through the same buffer, and spoils it after each call. */
static void reused_buffer(struct pak *pak)
{
    char buffer[128] = "model";
    pak_set_component(pak, buffer, world_rank, world_size);
    for (int i = 0; i < argument_count(); i++) {
        snprintf(buffer, sizeof buffer, "%s", argument(i));
        int timer = start_timer(pak, buffer);
        int handle = start_with_text(pak, buffer);
        memset(buffer, '!', sizeof buffer - 1);
        CHECK_OK(pak_trace_stop(pak, handle));
        CHECK_OK(pak_stop(pak, timer));
    }
    CHECK_OK(pak_report(pak, NULL));
}

/* Names that the library may know by their address, beside others that it must not. */
static void literals(struct pak *pak)
{
    static char const constant[] = "sst_long";
    static char variable[] = "ice";
    pak_set_component(pak, "model", world_rank, world_size);
    for (int i = 0; i < 3; i++) {
        CHECK_OK(pak_begin_n(pak, constant, 3));
        CHECK_OK(pak_end_n(pak, constant, 3));
        CHECK_OK(pak_begin(pak, constant));
        CHECK_OK(pak_end(pak, constant));
        CHECK_OK(pak_trace_stop(pak, start_get(pak, constant)));
        variable[0] = (char)('a' + i);
        CHECK_OK(pak_trace_stop(pak, start_get(pak, variable)));
    }
}

/* The second call of each kind is the first that may take the short way. */
static void one_label(struct pak *pak)
{
    pak_set_component(pak, "model", world_rank, world_size);
    for (int i = 0; i < 2; i++) {
        for (int level = PAK_TRACE_LEVEL_COARSE; level <= PAK_TRACE_LEVEL_FINE; level++) {
            int const handle = pak_trace_start_ex(pak, "loop", NULL, NULL, PAK_EVENT_TYPE_REGION,
                                                  -1, NULL, -1, (pak_trace_level_t)level);
            CHECK_EQUAL(handle == PAK_NOT_RECORDED, level == PAK_TRACE_LEVEL_FINE);
            CHECK_OK(pak_trace_stop(pak, handle));
        }
        trace_put(pak, "sst", "ocean");
        trace_put(pak, "sst", "ice");
        trace_put(pak, "sst", NULL);
    }
}

static void too_long(struct pak *pak)
{
    static char name[PAK_MAX_NAME_BYTES + 2];
    memset(name, 'x', PAK_MAX_NAME_BYTES + 1);
    CHECK_EQUAL(pak_register(pak, name), PAK_ERR_NAME_TOO_LONG);
    CHECK_EQUAL(start_region(pak, name), PAK_ERR_NAME_TOO_LONG);
    CHECK_EQUAL(pak_trace_start_setup(pak, name, PAK_EVENT_TYPE_INIT), PAK_ERR_NAME_TOO_LONG);
    CHECK_EQUAL(pak_trace_record(pak, "sst", NULL, name, PAK_EVENT_TYPE_GET, 0, 0),
                PAK_ERR_NAME_TOO_LONG);
    trace_region(pak, "short");
}

static void too_many_names(struct pak *pak)
{
    for (int i = 0; i < PAK_MAX_NAMES; i++)
        trace_region(pak, numbered("name", i));
    for (int i = 0; i < 7; i++)
        CHECK_EQUAL(start_region(pak, numbered("extra", i)), PAK_ERR_TOO_MANY_NAMES);
    CHECK_EQUAL(pak_register(pak, "extra"), PAK_ERR_TOO_MANY_NAMES);
    trace_region(pak, "name0");
}

static void too_many_open(struct pak *pak)
{
    static int handles[PAK_MAX_OPEN_EVENTS];
    for (int i = 0; i < PAK_MAX_OPEN_EVENTS; i++) {
        handles[i] = start_region(pak, "deep");
        CHECK(handles[i] >= 0);
    }
    for (int i = 0; i < 7; i++)
        CHECK_EQUAL(start_region(pak, "deeper"), PAK_ERR_TOO_MANY_OPEN);
    for (int i = PAK_MAX_OPEN_EVENTS - 1; i >= 0; i--)
        CHECK_OK(pak_trace_stop(pak, handles[i]));
    trace_region(pak, "after");
}

static void timers_too_deep(struct pak *pak)
{
    int timer = pak_register(pak, "deep");
    for (int i = 0; i < PAK_MAX_OPEN_EVENTS; i++)
        CHECK_OK(pak_start(pak, timer));
    CHECK_EQUAL(pak_start(pak, timer), PAK_ERR_TOO_MANY_OPEN);
    /* Like a model that ignores the error, stop the refused start too. */
    for (int i = 0; i < PAK_MAX_OPEN_EVENTS + 1; i++)
        CHECK_OK(pak_stop(pak, timer));
    time_calls(pak, "after", 1);
    CHECK_OK(pak_report(pak, NULL));
}

struct scenario const scenarios[] = {
    SCENARIO(given, WITH_PAK),
    SCENARIO(dates, WITH_PAK),
    SCENARIO(null_strings, WITH_PAK),
    SCENARIO(reused_buffer, WITH_PAK),
    SCENARIO(literals, WITH_PAK),
    SCENARIO(one_label, WITH_PAK),
    SCENARIO(too_long, WITH_PAK),
    SCENARIO(too_many_names, WITH_PAK),
    SCENARIO(too_many_open, WITH_PAK),
    SCENARIO(timers_too_deep, WITH_PAK),
    {0},
};
