/* Caliper with the services that a time profile by call path needs. */
#include "bench.h"
#include "evidence.h"
#include "workload.h"

#ifdef HAVE_CALIPER

#include <caliper/cali.h>
#include <stdlib.h>
#include <string.h>

#define REPORT_FILE "caliper.txt"

struct profile {
    cali_id_t channel;
    struct workload_nests nests;
};

static void *open_caliper(void)
{
    char const *settings[][2] = {
        {"CALI_SERVICES_ENABLE", "aggregate,event,report,timer"},
        {"CALI_CHANNEL_FLUSH_ON_EXIT", "false"},
        {"CALI_EVENT_ENABLE_SNAPSHOT_INFO", "false"},
        {"CALI_REPORT_CONFIG", "select sum(count) group by none format expand"},
        {"CALI_REPORT_FILENAME", REPORT_FILE},
        {NULL, NULL},
    };
    struct profile *profile = bench_alloc(sizeof *profile);
    cali_configset_t config = cali_create_configset(settings);
    profile->channel = cali_create_channel("bench", 0, config);
    cali_delete_configset(config);
    workload_make_nests(&profile->nests, NULL, NULL);
    return profile;
}

static void begin_region(void *tool, struct workload_timer *timer)
{
    (void)tool;
    cali_begin_region(timer->name);
}

static void end_region(void *tool, struct workload_timer *timer)
{
    (void)tool;
    cali_end_region(timer->name);
}

static void run_caliper(void *state)
{
    struct profile *profile = state;
    workload_run_nests(&profile->nests, begin_region, end_region, NULL);
}

static long reported_snapshots(void)
{
    static char const key[] = "count=";
    FILE *file = evidence_open(REPORT_FILE, "r");
    long snapshots = 0;
    for (char line[1024]; fgets(line, sizeof line, file);) {
        char const *count = strstr(line, key);
        if (count)
            snapshots += strtol(count + strlen(key), NULL, 10);
    }
    fclose(file);
    return snapshots;
}

static void finish_caliper(void *state, long operations)
{
    struct profile *profile = state;
    cali_channel_flush(profile->channel, 0);
    cali_delete_channel(profile->channel);
    bench_expect("Caliper snapshots", reported_snapshots(), 2 * operations);
    free(profile);
}

static struct bench_case const cases[] = {
    {
        .name = "caliper",
        .summary = "Caliper begin + end by name, the same timers",
        .operations = WORKLOAD_PAIRS,
        .open = open_caliper,
        .run = run_caliper,
        .finish = finish_caliper,
    },
    {0},
};

static struct bench_goal const goals[] = {
    {"timer", "caliper", BENCH_COMPARE, 0},
    {0},
};

BENCH_SUITE(cases, goals)

#endif
