#include "workload.h"

#include "bench.h"
#include "evidence.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

char const *const workload_fields[WORKLOAD_FIELDS] = {
    "surface_temperature", "eastward_wind_stress", "northward_wind_stress", "total_heat_flux",
    "fresh_water_flux",    "sea_level_pressure",   "river_runoff",          "co2_mixing_ratio"};

void workload_make_nests(struct workload_nests *nests, int (*identify)(void *, char const *),
                         void *tool)
{
    for (unsigned n = 0; n < WORKLOAD_TIMERS; n++) {
        for (unsigned depth = 0; depth < WORKLOAD_DEPTH; depth++) {
            struct workload_timer *timer = &nests->timers[n][depth];
            unsigned number = (n + depth * (WORKLOAD_TIMERS / WORKLOAD_DEPTH)) % WORKLOAD_TIMERS;
            snprintf(timer->name, sizeof timer->name, WORKLOAD_TIMER_PREFIX "%02u", number);
            timer->id = identify ? identify(tool, timer->name) : (int)number;
        }
    }
}

static int register_timer(void *pak, char const *name)
{
    return pak_register(pak, name);
}

static void start_timer(void *pak, struct workload_timer *timer)
{
    pak_start(pak, timer->id);
}

static void stop_timer(void *pak, struct workload_timer *timer)
{
    pak_stop(pak, timer->id);
}

void workload_register_timers(struct pak *pak, struct workload_nests *nests)
{
    workload_make_nests(nests, register_timer, pak);
}

void workload_run_timers(struct pak *pak, struct workload_nests *nests)
{
    workload_run_nests(nests, start_timer, stop_timer, pak);
}

static void put_two_digits(char *at, long value)
{
    at[0] = (char)('0' + value / 10 % 10);
    at[1] = (char)('0' + value % 10);
}

/* A 360-day calendar, and no snprintf: the memory case needs 10^8 of these. */
void workload_next_dates(struct workload_dates *dates)
{
    for (int i = 0; i < WORKLOAD_EVENTS; i++) {
        char *text = dates->text[i];
        long seconds = dates->seconds++;
        long days = seconds / 86400;
        memcpy(text, "2000-01-01T00:00:00", sizeof dates->text[i]);
        put_two_digits(text + 2, days / 360);
        put_two_digits(text + 5, days / 30 % 12 + 1);
        put_two_digits(text + 8, days % 30 + 1);
        put_two_digits(text + 11, seconds / 3600 % 24);
        put_two_digits(text + 14, seconds / 60 % 60);
        put_two_digits(text + 17, seconds % 60);
    }
}

void workload_run_events(struct pak *pak, struct workload_dates const *dates, long count)
{
    for (long i = 0; i < count; i++)
        pak_trace_stop(pak, workload_start_event(pak, dates, i));
}

static void clear_settings(void)
{
    static char const prefix[] = "YAC_PAK_";
    for (size_t i = 0; environ[i];) {
        size_t length = strcspn(environ[i], "=");
        if (strncmp(environ[i], prefix, sizeof prefix - 1) != 0 || !environ[i][length]) {
            i++;
            continue;
        }
        char *name = strndup(environ[i], length);
        if (!name || unsetenv(name) != 0)
            bench_fail("cannot unset %s", environ[i]);
        free(name);
    }
}

struct pak *workload_new_pak(char const *write_mode)
{
    return workload_new_pak_with(write_mode, NULL, NULL);
}

struct pak *workload_new_pak_with(char const *write_mode, char const *variable, char const *value)
{
    clear_settings();
    if (variable)
        setenv(variable, value, 1);
    if (write_mode) {
        setenv("YAC_PAK_TRACE", "on", 1);
        setenv("YAC_PAK_TRACE_WRITE_MODE", write_mode, 1);
        setenv("YAC_PAK_TRACE_DIR", ".", 1);
        setenv("YAC_PAK_TRACE_RUN", EVIDENCE_RUN, 1);
        setenv("YAC_PAK_TRACE_MAX_BYTES", "0", 1);
    }
    struct pak *pak = pak_new(MPI_COMM_NULL, 0);
    if (!pak)
        bench_fail("pak_new failed");
    bench_expect("pak_trace_is_enabled", pak_trace_is_enabled(pak), write_mode != NULL);
    pak_set_component(pak, WORKLOAD_COMPONENT, 0, 1);
    return pak;
}
