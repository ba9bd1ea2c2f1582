/* Events in live mode: at a model's pace against at_finalize, and flat out against fprintf.
 * Each case takes both of its sides in turns, prints their times and yields the ratio. */
#include "bench.h"
#include "evidence.h"
#include "workload.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define BASELINE_FILE "rows.csv"

enum {
    PERIOD_NS = 10000, /* 100,000 events a second */
    PACED_ROUNDS = 101,
    FLAT_OUT_EVENTS = 10000000,
    FLAT_OUT_ROUNDS = 3
};

static struct workload_dates dates;

static void expect_rows(char const *path, long kept, long dropped)
{
    struct evidence_rows rows = evidence_read_rows(path, EVIDENCE_EVENT_ROW);
    bench_expect("rows", rows.count, kept);
    bench_expect("dropped rows", rows.dropped, dropped);
    bench_expect("unlink", unlink(path), 0);
}

/* Nanoseconds, less what two readings of the clock take with nothing between them. */
static double time_event_at(uint64_t due, struct pak *pak, long event)
{
    while (bench_nanoseconds() < due)
        continue;
    uint64_t const empty = bench_nanoseconds();
    uint64_t const start = bench_nanoseconds();
    pak_trace_stop(pak, workload_start_event(pak, &dates, event));
    return (double)(bench_nanoseconds() - start) - (double)(start - empty);
}

/* Means over a ring's worth of events, so that any wait for the helper counts. */
static void paced_round(struct pak *live, struct pak *quiet, double *live_ns, double *quiet_ns)
{
    workload_next_dates(&dates);
    uint64_t due = bench_nanoseconds();
    *live_ns = *quiet_ns = 0;
    for (long i = 0; i < WORKLOAD_EVENTS; i++) {
        *live_ns += time_event_at(due += PERIOD_NS / 2, live, i) / WORKLOAD_EVENTS;
        *quiet_ns += time_event_at(due += PERIOD_NS / 2, quiet, i) / WORKLOAD_EVENTS;
    }
}

static struct pak *new_pak_below(char const *write_mode)
{
    if (mkdir(write_mode, 0700) != 0 || chdir(write_mode) != 0)
        bench_fail("cannot enter %s: %s", write_mode, strerror(errno));
    struct pak *pak = workload_new_pak(write_mode);
    bench_expect("chdir", chdir(".."), 0);
    return pak;
}

static double measure_paced(void)
{
    struct pak *live = new_pak_below("live");
    struct pak *quiet = new_pak_below("at_finalize");
    double live_ns[PACED_ROUNDS], quiet_ns[PACED_ROUNDS], ratios[PACED_ROUNDS];
    for (int round = 0; round < PACED_ROUNDS; round++) {
        paced_round(live, quiet, &live_ns[round], &quiet_ns[round]);
        ratios[round] = live_ns[round] / quiet_ns[round];
    }
    pak_delete(quiet);
    pak_delete(live);
    long const events = (long)PACED_ROUNDS * WORKLOAD_EVENTS;
    expect_rows("live/" EVIDENCE_TRACE, events, 0);
    expect_rows("at_finalize/" EVIDENCE_TRACE, WORKLOAD_EVENTS, events - WORKLOAD_EVENTS);

    double const ratio = bench_median(ratios, PACED_ROUNDS);
    dprintf(STDOUT_FILENO, "live-paced: live %.1f ns, at_finalize %.1f ns; quartiles %.2f-%.2f\n",
            bench_median(live_ns, PACED_ROUNDS), bench_median(quiet_ns, PACED_ROUNDS),
            ratios[PACED_ROUNDS / 4], ratios[PACED_ROUNDS * 3 / 4]);
    return ratio;
}

static long next_batch(long done)
{
    workload_next_dates(&dates);
    return FLAT_OUT_EVENTS - done < WORKLOAD_EVENTS ? FLAT_OUT_EVENTS - done : WORKLOAD_EVENTS;
}

static void record_flat_out(void)
{
    struct pak *pak = workload_new_pak("live");
    for (long done = 0; done < FLAT_OUT_EVENTS; done += WORKLOAD_EVENTS)
        workload_run_events(pak, &dates, next_batch(done));
    pak_delete(pak);
}

/* Reads the clock for each batch only, so that it is charged for little but its printing. */
static void print_flat_out(void)
{
    FILE *file = evidence_open(BASELINE_FILE, "w");
    uint64_t const origin = bench_nanoseconds();
    for (long done = 0; done < FLAT_OUT_EVENTS; done += WORKLOAD_EVENTS) {
        uint64_t const now = bench_nanoseconds() - origin;
        for (long i = 0, count = next_batch(done); i < count; i++) {
            double const start = (double)(now + (uint64_t)i * 61) * 1e-9;
            double const end = start + 23e-9;
            fprintf(file, "%d,%d,%ld,%s,%s,%s,%s,%d,%s,%d,%d,%.9f,%.9f,%.9f\n", 0, 0, done + i,
                    WORKLOAD_COMPONENT, "PUT", workload_field(i), WORKLOAD_GRID, WORKLOAD_PUT_IDX,
                    dates.text[i], PAK_ACTION_COUPLING, 0, start, end, end - start);
        }
    }
    bench_expect("fclose", fclose(file), 0);
}

struct seconds {
    double closed[FLAT_OUT_ROUNDS], synced[FLAT_OUT_ROUNDS];
};

static void time_flat_out(void (*write_all)(void), char const *path, struct seconds *seconds,
                          int round)
{
    uint64_t const start = bench_nanoseconds();
    write_all();
    seconds->closed[round] = (double)(bench_nanoseconds() - start) * 1e-9;
    int const fd = open(path, O_RDONLY);
    bench_expect("fdatasync", fdatasync(fd), 0);
    seconds->synced[round] = (double)(bench_nanoseconds() - start) * 1e-9;
    close(fd);
    expect_rows(path, FLAT_OUT_EVENTS, 0);
}

static double measure_flat_out(void)
{
    struct seconds live, printed;
    double ratios[FLAT_OUT_ROUNDS];
    for (int round = 0; round < FLAT_OUT_ROUNDS; round++) {
        time_flat_out(print_flat_out, BASELINE_FILE, &printed, round);
        time_flat_out(record_flat_out, EVIDENCE_TRACE, &live, round);
        bench_expect("rename", rename(EVIDENCE_RUN, (char[]){(char)('0' + round), '\0'}), 0);
        ratios[round] = printed.closed[round] / live.closed[round];
    }
    double const ratio = bench_median(ratios, FLAT_OUT_ROUNDS);
    dprintf(STDOUT_FILENO,
            "live-flat-out: live %.2f s, fprintf %.2f s; range %.2f-%.2f; "
            "with fdatasync %.2f s and %.2f s\n",
            bench_median(live.closed, FLAT_OUT_ROUNDS),
            bench_median(printed.closed, FLAT_OUT_ROUNDS), ratios[0], ratios[FLAT_OUT_ROUNDS - 1],
            bench_median(live.synced, FLAT_OUT_ROUNDS),
            bench_median(printed.synced, FLAT_OUT_ROUNDS));
    return ratio;
}

static struct bench_case const cases[] = {
    {
        .name = "live-paced",
        .summary = "a live event at 100,000 a second, over an at_finalize one",
        .measure = measure_paced,
        .unit = "x",
    },
    {
        .name = "live-flat-out",
        .summary = "fprintf of 10^7 rows, over as many live events and their writing",
        .measure = measure_flat_out,
        .unit = "x",
    },
    {0},
};

static struct bench_goal const goals[] = {
    {"live-paced", NULL, BENCH_AT_MOST, 1.2},
    {"live-flat-out", NULL, BENCH_AT_LEAST, 6},
    {0},
};

BENCH_SUITE(cases, goals)
