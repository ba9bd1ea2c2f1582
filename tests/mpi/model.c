/* A small model with steps, metadata, report choices and filters. */
#include "scenario.h"

#include <stdlib.h>
#include <string.h>

/* From COMPONENT="name rank size". */
static void name_component(struct pak *pak)
{
    char const *const place = getenv("COMPONENT");
    if (!place)
        return;
    char name[32];
    char *size = NULL;
    snprintf(name, sizeof name, "%.*s", (int)strcspn(place, " "), place);
    int const rank = (int)strtol(place + strlen(name), &size, 10);
    pak_set_component(pak, name, rank, (int)strtol(size, NULL, 10));
}

static void work(struct pak *pak, int fluxes)
{
    PAK_SCOPE(pak, "dynamics");
    time_calls(pak, "flux, \"net\"", fluxes);
}

/* One step for each argument, which is its date. Step N has N fluxes. */
static void steps(struct pak *pak)
{
    name_component(pak);
    if (getenv("CALENDAR"))
        CHECK_OK(pak_set_metadata(pak, "calendar", getenv("CALENDAR")));
    CHECK_OK(pak_begin(pak, "run"));
    for (int i = 0; i < argument_count(); i++) {
        work(pak, i + 1);
        if (i + 1 == argument_count())
            CHECK_OK(pak_end(pak, "run"));
        CHECK_OK(pak_step(pak, argument(i)));
    }
    if (getenv("PAUSE"))
        pause_for_test();
    CHECK_OK(pak_report(pak, NULL));
}

/* The argument is the number of steps. Step N has N % 4 fluxes, and every 50th has output. */
static void long_run(struct pak *pak)
{
    CHECK_EQUAL(pak_register(pak, "output"), 0);
    for (int step = 1; step <= int_argument(0); step++) {
        work(pak, step % 4);
        time_calls(pak, "output", step % 50 == 0);
        CHECK_OK(pak_step(pak, numbered("day", step)));
        if (step == 1000) {
            puts("past 1000");
            fflush(stdout);
        }
    }
    if (getenv("PAUSE"))
        pause_for_test();
    CHECK_OK(pak_report(pak, NULL));
}

/* The arguments are keys and values in turn. */
static void metadata(struct pak *pak)
{
    name_component(pak);
    for (int i = 0; i < argument_count(); i += 2)
        CHECK_OK(pak_set_metadata(pak, argument(i), argument(i + 1)));
    CHECK_OK(pak_report(pak, NULL));
}

static void metadata_limits(struct pak *pak)
{
    static char value[PAK_MAX_NAME_BYTES + 2];
    memset(value, '%', PAK_MAX_NAME_BYTES + 1);
    CHECK_EQUAL(pak_set_metadata(pak, "calendar", "martian"), PAK_ERR_ARGUMENT);
    CHECK_EQUAL(pak_set_metadata(pak, "key1", value), PAK_ERR_NAME_TOO_LONG);
    for (int i = 1; i < PAK_MAX_METADATA_KEYS; i++)
        CHECK_OK(pak_set_metadata(pak, numbered("key", i), NULL));
    CHECK_EQUAL(pak_set_metadata(pak, "extra", ""), PAK_ERR_TOO_MANY_KEYS);
    CHECK_OK(pak_set_metadata(pak, "key1", value + 1));
}

/* The arguments: the options, the expected result, and perhaps the only rank that calls. */
static void report(struct pak *pak)
{
    {
        PAK_SCOPE(pak, "ocean_north_fluxes");
        PAK_SCOPE(pak, "halo");
        PAK_SCOPE(pak, "halo");
    }
    time_calls(pak, "halo", world_rank + 1);
    {
        PAK_SCOPE(pak, "ocean_south_fluxes");
        sleep_ms(20);
    }
    if (argument_count() < 3 || int_argument(2) == world_rank)
        CHECK_EQUAL(pak_report_with(pak, NULL, argument(0)), int_argument(1));
}

static void filtered(struct pak *pak)
{
    time_calls(pak, "flux_x", 3);
    time_calls(pak, "flux_total", 1);
    trace_regions(pak, "flux_region", 2);
    trace_put(pak, "flux_field", NULL);
    CHECK_OK(pak_report(pak, NULL));
}

static void two_models(struct pak *pak)
{
    if (world_rank == 0)
        time_calls(pak, "air_step", 1);
    else
        trace_regions(pak, "sea", 1);
}

static void two_models_report(struct pak *pak)
{
    two_models(pak);
    CHECK_OK(pak_report(pak, NULL));
}

static void two_models_report_apart(struct pak *pak)
{
    pak = pak_new(MPI_COMM_SELF, 0);
    two_models_report(pak);
    pak_delete(pak);
}

static void two_models_hang(struct pak *pak)
{
    two_models(pak);
    for (;;)
        pause();
}

static void two_models_in_turn(struct pak *pak)
{
    pak = pak_new(MPI_COMM_WORLD, 0);
    time_calls(pak, "air_step", 1);
    pak_delete(pak);
    pak = pak_new(MPI_COMM_WORLD, 0);
    trace_regions(pak, "sea", 1);
    pak_delete(pak);
}

struct scenario const scenarios[] = {SCENARIO(steps, WITH_PAK),
                                     SCENARIO(long_run, WITH_PAK),
                                     SCENARIO(metadata, WITH_PAK),
                                     SCENARIO(metadata_limits, WITH_PAK),
                                     SCENARIO(report, WITH_PAK),
                                     SCENARIO(filtered, WITH_PAK),
                                     SCENARIO(two_models_report, WITH_PAK),
                                     SCENARIO(two_models_report_apart, WITH_MPI),
                                     SCENARIO(two_models_hang, WITH_PAK),
                                     SCENARIO(two_models_in_turn, WITH_MPI),
                                     {0}};
