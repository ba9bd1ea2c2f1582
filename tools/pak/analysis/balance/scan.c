#include "analysis/balance/scan.h"

#include "util/memory.h"
#include "util/numbers.h"

/* What one process's files come to. Times are the scan's. */
struct reading {
    bool has_figures, is_unfinished, lacks_calls;
    pak_ns_t start, end;
};

pak_ns_t summary_last_update(struct pak_snapshot const *snapshot)
{
    struct pak_comments const *const comments = &snapshot->comments;
    pak_ns_t const updated = pak_max(comments->status.updated, comments->totals.updated);
    return pak_corrected_time(snapshot, pak_max(updated, 0));
}

static bool is_wait(int64_t type)
{
    return type == PAK_EVENT_TYPE_GET || type == PAK_EVENT_TYPE_AGET ||
           type == PAK_EVENT_TYPE_PUT || type == PAK_EVENT_TYPE_WAIT;
}

struct span {
    pak_ns_t start, end;
};

static pak_ns_t time_in(struct pak_read_totals const *totals, bool (*is_wanted)(char const *))
{
    pak_ns_t time = 0;
    for (size_t i = 0; i < totals->function_count; i++)
        if (is_wanted(totals->functions[i].name))
            pak_add_figure(&time, totals->functions[i].seconds);
    return time;
}

/* Returns the rank's part of the run. */
static struct span read_rows(struct summary_scan *scan, struct pak_snapshot const *snapshot,
                             int rank)
{
    pak_ns_t const updated = summary_last_update(snapshot);
    pak_ns_t end = updated;
    /* Failing its row, MPI_Init is taken to have begun at the origin. */
    pak_ns_t start = time_in(&snapshot->comments.totals, summary_starts_mpi);
    struct pak_events events;
    struct pak_row row;
    pak_events_open(&events, scan->run, snapshot);
    while (pak_events_next(&events, &row)) {
        summary_ledger_add_row(&scan->ledger, &row);
        end = pak_max(end, row.tend);
        if (row.id == 0 && row.type == PAK_EVENT_TYPE_MPI && summary_starts_mpi(row.name.text))
            start = pak_max(row.tend, 0);
        else if (row.tend != PAK_NO_TIME && row.type == PAK_EVENT_TYPE_REGION)
            summary_regions_add_row(&scan->regions, &scan->run->pool, &row, rank);
        else if (row.tend == PAK_NO_TIME && row.tstart != PAK_NO_TIME && is_wait(row.type))
            scan->longest_open_wait = pak_max(scan->longest_open_wait, updated - row.tstart);
    }
    /* Only the trace says so, and the snapshot may rest on the open file. */
    scan->ledger.is_truncated = events.has_reader && events.reader.comments.truncated &&
                                events.reader.comments.truncated[0];
    pak_events_close(&events);
    return (struct span){
        start, pak_max(end - time_in(&snapshot->comments.totals, summary_ends_mpi), start)};
}

/* Killed in at_finalize mode, a rank leaves only what it wrote at the start. */
static bool has_figures(struct pak_comments const *comments, int64_t rows)
{
    bool const never_flushed = comments->status.state == PAK_STATE_RUNNING &&
                               strcmp(comments->header.mode, "at_finalize") == 0;
    return rows > 0 || comments->totals.field_count > 0 ||
           (comments->totals.updated != PAK_NO_TIME && !never_flushed);
}

/* From a rank's times to the scan's. */
static pak_ns_t shift_from(struct summary_scan *scan, pak_ns_t origin)
{
    if (origin <= 0)
        return 0;
    if (scan->origin == 0)
        scan->origin = scan->earliest_origin = origin;
    scan->earliest_origin = pak_min(scan->earliest_origin, origin);
    return origin - scan->origin;
}

static void read_snapshot(struct summary_scan *scan, struct pak_snapshot const *snapshot,
                          struct reading *reading)
{
    struct pak_comments const *const comments = &snapshot->comments;
    struct summary_coverage *const coverage = &scan->summary->coverage;
    pak_ns_t const shift = shift_from(scan, comments->header.origin);
    int const rank = (int)comments->header.world_rank;
    summary_add_couplings(&scan->couplings, &comments->totals);
    summary_regions_add_timers(&scan->regions, &comments->totals, rank);
    summary_ledger_begin_snapshot(&scan->ledger, snapshot, shift);
    struct span const span = read_rows(scan, snapshot, rank);
    summary_ledger_end_snapshot(&scan->ledger);

    reading->has_figures |= has_figures(comments, scan->ledger.row_count);
    reading->is_unfinished |=
        comments->status.state != PAK_STATE_FINISHED && comments->status.state != PAK_STATE_EXITED;
    reading->lacks_calls |= comments->totals.untotalled > 0 && comments->status.dropped > 0;
    reading->start = pak_min(reading->start, span.start + shift);
    reading->end = pak_max(reading->end, span.end + shift);
    coverage->rows += scan->ledger.row_count;
    pak_add_figure(&coverage->dropped,
                   pak_max(comments->status.dropped, 0) +
                       pak_max(comments->totals.rows - scan->ledger.row_count, 0));
    pak_add_figure(&coverage->filtered, comments->totals.filtered);
    pak_add_figure(&coverage->untotalled, comments->totals.untotalled);
}

/* A process with several paks belongs to the first component that it declared. */
static struct pak_read_header const *naming_header(struct pak_process const *process)
{
    for (size_t i = 0; i < process->pak_count; i++)
        if (process->paks[i]->comments.header.component_size > 0)
            return &process->paks[i]->comments.header;
    return &process->paks[0]->comments.header;
}

/* Returns the component's index. */
static int join_component(struct pak_summary *summary, struct pak_read_header const *header)
{
    size_t at = summary->component_count;
    while (at > 0 && summary->components[at - 1].name != header->component)
        at--;
    if (at == 0) {
        *PAK_APPEND(summary->components, summary->component_count) =
            (struct summary_component){.name = header->component, .is_exact = true};
        at = summary->component_count;
    }
    struct summary_component *const component = &summary->components[at - 1];
    component->size = pak_max(component->size, pak_min(header->component_size, INT32_MAX));
    return (int)at - 1;
}

/* Returns the process's waiting, which dropped overlaps cannot push past its elapsed time. */
static double book_waits(struct summary_scan *scan, struct summary_component *component,
                         double elapsed)
{
    struct summary_ledger const *const ledger = &scan->ledger;
    double sum = 0;
    for (size_t i = 0; i < ledger->used_count; i++)
        sum += ledger->accounts[ledger->used[i]].waiting;
    double const scale = sum > elapsed ? elapsed / sum : 1;
    component->is_exact &= scale > 1 - 1e-6;
    for (size_t i = 0; i < ledger->used_count; i++) {
        if (!is_wait(ledger->fields[ledger->used[i]].type))
            continue;
        struct pak_key const key = {{component->name}, {(int64_t)ledger->used[i]}};
        size_t number = 0;
        if (pak_number(&scan->wait_index, &key, &number))
            scan->wait_seconds = pak_grow(scan->wait_seconds, number, sizeof *scan->wait_seconds);
        scan->wait_seconds[number] += scale * ledger->accounts[ledger->used[i]].waiting;
        component->is_coupled = true;
    }
    return fmin(sum, elapsed);
}

static void add_figures(struct summary_scan *scan, struct summary_component *component,
                        struct reading const *reading, int rank)
{
    double const elapsed = pak_seconds(reading->end - reading->start);
    component->is_exact &= summary_ledger_end_process(&scan->ledger, rank) && !reading->lacks_calls;
    double const waiting = book_waits(scan, component, elapsed);
    summary_spread_add(&component->elapsed, elapsed, rank);
    summary_spread_add(&component->waiting, waiting, rank);
    summary_spread_add(&component->computing, elapsed - waiting, rank);
    component->unfinished += reading->is_unfinished;
}

void summary_scan_process(void *context, struct pak_process const *process)
{
    struct summary_scan *const scan = context;
    struct pak_summary *const summary = scan->summary;
    struct summary_process kept = {.rank = process->rank, .component = -1};
    struct reading reading = {.start = INT64_MAX, .end = INT64_MIN};
    pak_run_report_add(&summary->report, process);
    for (size_t i = 0; i < process->pak_count; i++)
        read_snapshot(scan, process->paks[i], &reading);
    if (reading.has_figures) {
        kept.component = join_component(summary, naming_header(process));
        add_figures(scan, &summary->components[kept.component], &reading, process->rank);
        summary_add_mpi_time(summary, process, &kept, pak_seconds(reading.end - reading.start));
    }
    summary_ledger_forget_process(&scan->ledger);
    *PAK_APPEND(scan->processes.all, scan->processes.count) = kept;
}
