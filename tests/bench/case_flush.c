/* Writing a full ring, against fprintf of the same rows and against the bare write. */
#include "bench.h"
#include "evidence.h"
#include "workload.h"

#include <stdlib.h>
#include <unistd.h>

#define BASELINE_FILE "rows.csv"

static void expect_rows(char const *path, long expected)
{
    bench_expect(path, evidence_read_rows(path, EVIDENCE_EVENT_ROW).count, expected);
}

struct flush {
    struct pak *pak;
    struct workload_dates dates;
};

static void *open_flush(void)
{
    struct flush *flush = bench_alloc(sizeof *flush);
    flush->pak = workload_new_pak("at_finalize");
    return flush;
}

static void fill_ring(void *state)
{
    struct flush *flush = state;
    workload_next_dates(&flush->dates);
    workload_run_events(flush->pak, &flush->dates, WORKLOAD_EVENTS);
}

static void run_flush(void *state)
{
    struct flush *flush = state;
    bench_expect("pak_flush_trace", pak_flush_trace(flush->pak), PAK_SUCCESS);
}

static void finish_flush(void *state, long operations)
{
    struct flush *flush = state;
    expect_rows(EVIDENCE_TRACE, operations);
    pak_delete(flush->pak);
    free(flush);
}

struct printer {
    FILE *file;
    uint64_t origin;
    long first_id;
    double starts[WORKLOAD_EVENTS], ends[WORKLOAD_EVENTS];
    struct workload_dates dates;
    char *text; /* the rows, ready made, for the bare write */
    size_t text_bytes;
};

static void *open_printer(void)
{
    struct printer *printer = bench_alloc(sizeof *printer);
    printer->file = evidence_open(BASELINE_FILE, "w");
    printer->origin = bench_nanoseconds();
    return printer;
}

/* Real clock readings, because the cost of %f depends on the value. */
static void make_rows(void *state)
{
    struct printer *printer = state;
    printer->first_id = printer->dates.seconds;
    workload_next_dates(&printer->dates);
    for (int i = 0; i < WORKLOAD_EVENTS; i++) {
        printer->starts[i] = (double)(bench_nanoseconds() - printer->origin) * 1e-9;
        printer->ends[i] = (double)(bench_nanoseconds() - printer->origin) * 1e-9;
    }
}

static void print_rows(struct printer const *printer, FILE *file)
{
    for (int i = 0; i < WORKLOAD_EVENTS; i++)
        fprintf(file, "%d,%d,%ld,%s,%s,%s,%s,%d,%s,%d,%d,%.9f,%.9f,%.9f\n", 0, 0,
                printer->first_id + i, WORKLOAD_COMPONENT, "PUT", workload_field(i), WORKLOAD_GRID,
                WORKLOAD_PUT_IDX, printer->dates.text[i], PAK_ACTION_COUPLING, 0,
                printer->starts[i], printer->ends[i], printer->ends[i] - printer->starts[i]);
}

static void run_printer(void *state)
{
    struct printer *printer = state;
    print_rows(printer, printer->file);
    bench_expect("fflush", fflush(printer->file), 0);
}

static void finish_printer(void *state, long operations)
{
    struct printer *printer = state;
    expect_rows(BASELINE_FILE, operations);
    fclose(printer->file);
    free(printer->text);
    free(printer);
}

static void *open_bare_write(void)
{
    struct printer *printer = open_printer();
    FILE *memory = open_memstream(&printer->text, &printer->text_bytes);
    if (!memory)
        bench_fail("out of memory");
    make_rows(printer);
    print_rows(printer, memory);
    fclose(memory);
    return printer;
}

static void run_bare_write(void *state)
{
    struct printer *printer = state;
    bench_expect("bytes written", write(fileno(printer->file), printer->text, printer->text_bytes),
                 (long)printer->text_bytes);
}

static struct bench_case const cases[] = {
    {
        .name = "flush",
        .summary = "one row of a flush of 4096",
        .operations = WORKLOAD_EVENTS,
        .piles_up = true,
        .open = open_flush,
        .prepare = fill_ring,
        .run = run_flush,
        .finish = finish_flush,
    },
    {
        .name = "flush-fprintf",
        .summary = "the same row by fprintf",
        .operations = WORKLOAD_EVENTS,
        .piles_up = true,
        .open = open_printer,
        .prepare = make_rows,
        .run = run_printer,
        .finish = finish_printer,
    },
    {
        .name = "flush-write",
        .summary = "the same row, ready made, in one write of 4096",
        .operations = WORKLOAD_EVENTS,
        .piles_up = true,
        .open = open_bare_write,
        .run = run_bare_write,
        .finish = finish_printer,
    },
    {0},
};

static struct bench_goal const goals[] = {
    {"flush-fprintf", "flush", BENCH_AT_LEAST, 10},
    {"flush", "flush-write", BENCH_COMPARE, 0},
    {0},
};

BENCH_SUITE(cases, goals)
