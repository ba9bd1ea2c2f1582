/* pak_trace_start_ex and pak_trace_stop, into the ring and with tracing off. */
#include "bench.h"
#include "evidence.h"
#include "workload.h"

#include <stdlib.h>
#include <unistd.h>

enum { NAME_BYTES = 32 };

struct events {
    struct pak *pak;
    struct workload_dates dates;
    char fields[WORKLOAD_FIELDS][NAME_BYTES];
    char component[NAME_BYTES];
    char grid[NAME_BYTES];
};

static void *open_events(char const *write_mode)
{
    struct events *events = bench_alloc(sizeof *events);
    events->pak = workload_new_pak(write_mode);
    return events;
}

static void *open_traced(void)
{
    return open_events("at_finalize");
}

/* As a coupler has them, who reads its names from a file. */
static void *open_with_buffers(void)
{
    struct events *events = open_traced();
    for (int i = 0; i < WORKLOAD_FIELDS; i++)
        snprintf(events->fields[i], NAME_BYTES, "%s", workload_fields[i]);
    snprintf(events->component, NAME_BYTES, "%s", WORKLOAD_COMPONENT);
    snprintf(events->grid, NAME_BYTES, "%s", WORKLOAD_GRID);
    return events;
}

static void *open_untraced(void)
{
    return open_events(NULL);
}

static void prepare_events(void *state)
{
    struct events *events = state;
    workload_next_dates(&events->dates);
}

static void run_events(void *state)
{
    struct events *events = state;
    workload_run_events(events->pak, &events->dates, WORKLOAD_EVENTS);
}

static void run_from_buffers(void *state)
{
    struct events const *events = state;
    struct pak *const pak = events->pak;
    for (unsigned i = 0; i < WORKLOAD_EVENTS; i++) {
        int const handle =
            pak_trace_start_ex(pak, events->fields[i % WORKLOAD_FIELDS], events->component,
                               events->grid, PAK_EVENT_TYPE_PUT, WORKLOAD_PUT_IDX,
                               events->dates.text[i], PAK_ACTION_COUPLING, PAK_TRACE_LEVEL_COARSE);
        pak_trace_stop(pak, handle);
    }
}

static void finish_traced(void *state, long operations)
{
    struct events *events = state;
    pak_delete(events->pak);
    struct evidence_rows rows = evidence_read_rows(EVIDENCE_TRACE, EVIDENCE_EVENT_ROW);
    bench_expect("event rows", rows.count, WORKLOAD_EVENTS);
    bench_expect("event rows, kept or dropped", rows.count + rows.dropped, operations);
    free(events);
}

static void finish_untraced(void *state, long operations)
{
    struct events *events = state;
    bench_expect("handle with tracing off", workload_start_event(events->pak, &events->dates, 0),
                 PAK_NOT_RECORDED);
    pak_delete(events->pak);
    if (access(EVIDENCE_RUN, F_OK) == 0)
        bench_fail("%ld events with tracing off left a run directory", operations);
    free(events);
}

static struct bench_case const cases[] = {
    {
        .name = "event",
        .summary = "trace_start_ex + stop, four strings, a new date each",
        .operations = WORKLOAD_EVENTS,
        .open = open_traced,
        .prepare = prepare_events,
        .run = run_events,
        .finish = finish_traced,
    },
    {
        .name = "event-buffers",
        .summary = "the same with names that are not string literals",
        .operations = WORKLOAD_EVENTS,
        .open = open_with_buffers,
        .prepare = prepare_events,
        .run = run_from_buffers,
        .finish = finish_traced,
    },
    {
        .name = "event-off",
        .summary = "the calls of event, tracing off",
        .operations = WORKLOAD_EVENTS,
        .open = open_untraced,
        .prepare = prepare_events,
        .run = run_events,
        .finish = finish_untraced,
    },
    {0},
};

static struct bench_goal const goals[] = {
    {"event", "floor", BENCH_AT_MOST, 3},
    {"event-buffers", "floor", BENCH_AT_MOST, 3},
    {"event-off", "floor", BENCH_AT_MOST, 0.25},
    {0},
};

BENCH_SUITE(cases, goals)
