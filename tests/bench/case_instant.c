/* An event in instant mode, against the three writes that it cannot do without. */
#include "bench.h"
#include "evidence.h"
#include "workload.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { EVENTS = 128 };

struct instant {
    struct pak *pak;
    struct workload_dates dates;
};

static void *open_instant(void)
{
    struct instant *instant = bench_alloc(sizeof *instant);
    instant->pak = workload_new_pak("instant");
    return instant;
}

static void prepare_instant(void *state)
{
    struct instant *instant = state;
    workload_next_dates(&instant->dates);
}

static void run_instant(void *state)
{
    struct instant *instant = state;
    workload_run_events(instant->pak, &instant->dates, EVENTS);
}

static void finish_instant(void *state, long operations)
{
    struct instant *instant = state;
    /* Counted before the delete, whose flush would hide rows that were held back. */
    bench_expect("instant rows", evidence_read_rows(EVIDENCE_TRACE, EVIDENCE_EVENT_ROW).count,
                 operations);
    pak_delete(instant->pak);
    free(instant);
}

struct writes {
    int trace_fd, open_fd;
    long row_bytes, started_bytes, stopped_bytes;
    long written;
    char *text;
};

/* The sizes come from real events, so they follow the file format. */
static void learn_sizes(struct writes *writes)
{
    struct instant *probe = open_instant();
    prepare_instant(probe);
    run_instant(probe);
    writes->row_bytes = evidence_read_rows(EVIDENCE_TRACE, EVIDENCE_EVENT_ROW).bytes / EVENTS;
    int handle = workload_start_event(probe->pak, &probe->dates, 0);
    writes->started_bytes = evidence_open_section_bytes(EVIDENCE_OPEN);
    pak_trace_stop(probe->pak, handle);
    writes->stopped_bytes = evidence_open_section_bytes(EVIDENCE_OPEN);
    finish_instant(probe, EVENTS + 1);
}

static long bytes_per_event(struct writes const *writes)
{
    return writes->started_bytes + writes->row_bytes + writes->stopped_bytes;
}

static int create_file(char const *path)
{
    int fd = open(path, O_WRONLY | O_CREAT | O_EXCL, 0600);
    if (fd < 0)
        bench_fail("cannot create %s: %s", path, strerror(errno));
    return fd;
}

static void *open_writes(void)
{
    struct writes *writes = bench_alloc(sizeof *writes);
    learn_sizes(writes);
    writes->text = bench_alloc((size_t)bytes_per_event(writes));
    memset(writes->text, 'x', (size_t)bytes_per_event(writes));
    writes->trace_fd = create_file(EVIDENCE_RUN "/bare_trace");
    writes->open_fd = create_file(EVIDENCE_RUN "/bare_open");
    return writes;
}

static void run_writes(void *state)
{
    struct writes *writes = state;
    for (int i = 0; i < EVENTS; i++) {
        writes->written += pwrite(writes->open_fd, writes->text, (size_t)writes->started_bytes, 0);
        writes->written += write(writes->trace_fd, writes->text, (size_t)writes->row_bytes);
        writes->written += pwrite(writes->open_fd, writes->text, (size_t)writes->stopped_bytes, 0);
    }
}

static void finish_writes(void *state, long operations)
{
    struct writes *writes = state;
    bench_expect("bytes of bare writes", writes->written, operations * bytes_per_event(writes));
    close(writes->trace_fd);
    close(writes->open_fd);
    free(writes->text);
    free(writes);
}

static struct bench_case const cases[] = {
    {
        .name = "instant",
        .summary = "trace_start_ex + stop in instant mode",
        .operations = EVENTS,
        .open = open_instant,
        .prepare = prepare_instant,
        .run = run_instant,
        .finish = finish_instant,
    },
    {
        .name = "three-writes",
        .summary = "one append and two rewrites in place, of the same sizes",
        .operations = EVENTS,
        .open = open_writes,
        .run = run_writes,
        .finish = finish_writes,
    },
    {0},
};

static struct bench_goal const goals[] = {
    {"instant", "three-writes", BENCH_AT_MOST, 1.3},
    {0},
};

BENCH_SUITE(cases, goals)
