/* Memory over a long run, and for each further thread. */
#include "bench.h"
#include "evidence.h"
#include "workload.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { LONG_RUN_EVENTS = 100000000, SETTLING_EVENTS = 100000, THREADS = 16 };

static long read_kib(char const *path, char const *key)
{
    FILE *file = evidence_open(path, "r");
    long kib = -1;
    for (char line[256]; fgets(line, sizeof line, file);)
        if (strncmp(line, key, strlen(key)) == 0)
            kib = strtol(line + strlen(key), NULL, 10);
    fclose(file);
    if (kib < 0)
        bench_fail("%s has no %s", path, key);
    return kib;
}

/* smaps is exact, where VmRSS may lag. Pages of code are left out: they are shared. */
static long resident_kib(void)
{
    return read_kib("/proc/self/smaps_rollup", "Anonymous:");
}

static long reserved_kib(void)
{
    return read_kib("/proc/self/status", "VmData:");
}

static void expect_events(long expected)
{
    struct evidence_rows rows = evidence_read_rows(EVIDENCE_TRACE, ",");
    long column_names = 1;
    bench_expect("rows, kept or dropped", rows.count - column_names + rows.dropped, expected);
}

static void run_events(struct pak *pak, struct workload_dates *dates, long count)
{
    for (; count > 0; count -= WORKLOAD_EVENTS) {
        workload_next_dates(dates);
        workload_run_events(pak, dates, count < WORKLOAD_EVENTS ? count : WORKLOAD_EVENTS);
    }
}

static double measure_growth(void)
{
    static struct workload_dates dates;
    struct pak *pak = workload_new_pak("at_finalize");
    resident_kib(); /* the first reading allocates */
    run_events(pak, &dates, SETTLING_EVENTS);
    sleep(2); /* until the history has met every field */
    long before = resident_kib();
    run_events(pak, &dates, LONG_RUN_EVENTS);
    long after = resident_kib();
    pak_delete(pak);
    expect_events(SETTLING_EVENTS + LONG_RUN_EVENTS);
    return (double)(after - before);
}

struct team {
    struct pak *pak;
    struct workload_nests nests;
    struct workload_dates dates;
    pthread_barrier_t barrier;
};

/* Keeps this thread alive and still while the main one takes a reading. */
static void hold_still(struct team *team)
{
    pthread_barrier_wait(&team->barrier);
    pthread_barrier_wait(&team->barrier);
}

static long take_reading(struct team *team, long (*kib)(void))
{
    pthread_barrier_wait(&team->barrier);
    long reading = kib();
    pthread_barrier_wait(&team->barrier);
    return reading;
}

static void *work(void *argument)
{
    struct team *team = argument;
    hold_still(team);
    workload_run_timers(team->pak, &team->nests);
    workload_run_events(team->pak, &team->dates, WORKLOAD_EVENTS);
    hold_still(team);
    return NULL;
}

static double measure_per_thread(long (*kib)(void))
{
    static struct team team;
    pthread_t threads[THREADS];
    team.pak = workload_new_pak("at_finalize");
    workload_register_timers(team.pak, &team.nests);
    workload_next_dates(&team.dates);
    pthread_barrier_init(&team.barrier, NULL, THREADS + 1);
    for (int i = 0; i < THREADS; i++)
        bench_expect("pthread_create", pthread_create(&threads[i], NULL, work, &team), 0);
    long before = take_reading(&team, kib);
    long after = take_reading(&team, kib);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    pthread_barrier_destroy(&team.barrier);
    pak_delete(team.pak);
    expect_events((long)THREADS * (WORKLOAD_PAIRS + WORKLOAD_EVENTS));
    return (double)(after - before) / THREADS;
}

static double measure_resident(void)
{
    return measure_per_thread(resident_kib);
}

static double measure_reserved(void)
{
    return measure_per_thread(reserved_kib);
}

static struct bench_case const cases[] = {
    {
        .name = "memory-growth",
        .summary = "resident growth over 10^8 events, a new date each",
        .measure = measure_growth,
        .unit = "KiB",
    },
    {
        .name = "memory-thread",
        .summary = "resident per thread: a full ring and 300 call paths",
        .measure = measure_resident,
        .unit = "KiB",
    },
    {
        .name = "memory-reserved",
        .summary = "the same, with pages that were never touched",
        .measure = measure_reserved,
        .unit = "KiB",
    },
    {0},
};

static struct bench_goal const goals[] = {
    {"memory-growth", NULL, BENCH_AT_MOST, 0},
    {"memory-thread", NULL, BENCH_BELOW, 1024},
    {0},
};

BENCH_SUITE(cases, goals)
