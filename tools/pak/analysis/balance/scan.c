#include "analysis/balance/scan.h"

#include "model/elapsed.h"
#include "model/mpi_traits.h"
#include "util/memory.h"
#include "util/numbers.h"

/* What one process's files add up to. */
struct reading {
    bool has_figures, is_unfinished, lacks_calls;
    double elapsed;
    struct mpi_waits mpi;
};

static void read_mpi_row(struct summary_scan *scan, struct pak_slice const *slice,
                         struct reading *reading)
{
    if (!scan->others->is_sealed) {
        summary_other_ranks_add_row(scan->others, reading->mpi.own, &slice->row);
        return;
    }
    mpi_waits_add_row(&reading->mpi, slice);
    if (slice->is_unfinished && slice->row.role != PAK_ROLE_NONE)
        scan->longest_open_wait =
            pak_max(scan->longest_open_wait, slice->row.tend - slice->row.tstart);
}

static void read_rows(struct summary_scan *scan, struct pak_events *events, struct pak_row_ids *ids,
                      struct reading *reading)
{
    struct pak_snapshot const *const snapshot = events->snapshot;
    struct pak_comments const *const comments = &snapshot->comments;
    pak_ns_t const updated = pak_axis_time(
        snapshot, pak_max(pak_max(comments->status.updated, comments->totals.updated), 0));
    pak_ns_t const totals_taken = pak_axis_time(snapshot, pak_max(comments->totals.updated, 0));

    for (struct pak_slice slice; pak_events_next(events, &slice);) {
        struct pak_row const *const row = &slice.row;
        if (pak_row_is_mpi(row))
            read_mpi_row(scan, &slice, reading);
        /* The totals may be newer than the status, and the time between is not computing. */
        if (slice.is_unfinished)
            slice.row.tend = pak_max(row->tend, updated);
        pak_row_ids_add(ids, &slice);
        /* The newest rows may have been written after totals that already count them. */
        bool const is_late = ids->finished_rows > comments->totals.rows &&
                             (comments->status.dropped <= 0 || slice.done > totals_taken);
        field_totals_add_row(&scan->all_fields, &slice, is_late);
        if (!slice.is_unfinished && row->type == PAK_EVENT_TYPE_REGION)
            summary_regions_add_row(&scan->regions, &scan->run->pool, row,
                                    (int)comments->header.world_rank);
        else if (slice.is_unfinished && pak_waits_for_transfer(row->type))
            scan->longest_open_wait = pak_max(scan->longest_open_wait, row->tend - row->tstart);
    }
}

/* Killed in at_finalize mode, a rank leaves only what it wrote at the start. */
static bool has_figures(struct pak_snapshot const *snapshot, int64_t rows)
{
    struct pak_comments const *const comments = &snapshot->comments;
    bool const never_flushed =
        comments->status.state == PAK_STATE_RUNNING && pak_has_mode(snapshot, "at_finalize");
    return rows > 0 || comments->totals.field_count > 0 ||
           (comments->totals.updated != PAK_NO_TIME && !never_flushed);
}

static void read_snapshot(struct summary_scan *scan, struct pak_snapshot const *snapshot,
                          struct reading *reading)
{
    struct pak_comments const *const comments = &snapshot->comments;
    struct summary_coverage *const coverage = &scan->summary->coverage;
    pak_couplings_add(&scan->couplings, snapshot);
    summary_regions_add_timers(&scan->regions, &comments->totals, (int)comments->header.world_rank);

    struct pak_events events;
    struct pak_row_ids ids = {0};
    pak_events_open(&events, scan->run, snapshot);
    field_totals_begin_snapshot(&scan->all_fields, snapshot);
    read_rows(scan, &events, &ids, reading);
    field_totals_end_snapshot(&scan->all_fields, &ids, &events);

    reading->has_figures |= has_figures(snapshot, ids.finished_rows);
    reading->is_unfinished |= !pak_has_closed(snapshot);
    reading->lacks_calls |= comments->totals.untotalled > 0 && comments->status.dropped > 0;

    coverage->rows += ids.finished_rows;
    struct pak_lost_rows const lost = pak_lost_rows_find(&ids, &events, PAK_NO_NUMBER);
    pak_add_figure(&coverage->dropped, lost.count);
    pak_stretch_cover(&coverage->only_totals, lost.only_totals);
    pak_add_figure(&coverage->filtered, comments->totals.filtered);
    pak_add_figure(&coverage->untotalled, comments->totals.untotalled);
    pak_row_ids_free(&ids);
    pak_events_close(&events);
}

struct summary_component *summary_component_named(struct pak_summary *summary, char const *name)
{
    for (size_t i = summary->component_count; i-- > 0;)
        if (summary->components[i].name == name)
            return &summary->components[i];
    return NULL;
}

/* Returns the component's index. */
static int join_component(struct pak_summary *summary, struct pak_read_header const *header)
{
    struct summary_component *component = summary_component_named(summary, header->component);
    if (!component) {
        component = PAK_APPEND(summary->components, summary->component_count);
        *component = (struct summary_component){.name = header->component, .is_exact = true};
    }
    component->size = pak_max(component->size, pak_min(header->component_size, INT32_MAX));
    return (int)(component - summary->components);
}

static void add_wait(struct summary_scan *scan, struct pak_key key, double seconds)
{
    size_t number = 0;
    if (pak_number(&scan->wait_index, &key, &number))
        scan->wait_seconds = pak_grow(scan->wait_seconds, number, sizeof *scan->wait_seconds);
    scan->wait_seconds[number] += seconds;
}

/* Returns the process's waiting, capped at its elapsed time, as dropped rows can hide overlaps. */
static double add_waits(struct summary_scan *scan, struct summary_component *component,
                        struct mpi_waits const *mpi, double elapsed)
{
    struct field_totals const *const all_fields = &scan->all_fields;
    double sum = 0;
    for (size_t i = 0; i < all_fields->used_count; i++)
        sum += all_fields->uses[all_fields->used[i]].waiting;
    for (size_t i = 0; i < mpi->count; i++)
        sum += mpi->items[i].seconds;
    double const scale = sum > elapsed ? elapsed / sum : 1;
    component->is_exact &= scale > 1 - 1e-6 && !mpi->is_estimate;
    for (size_t i = 0; i < all_fields->used_count; i++) {
        if (!pak_waits_for_transfer(all_fields->fields[all_fields->used[i]].type))
            continue;
        add_wait(scan, (struct pak_key){{component->name}, {(int64_t)all_fields->used[i]}},
                 scale * all_fields->uses[all_fields->used[i]].waiting);
        component->is_coupled = true;
    }
    for (size_t i = 0; i < mpi->count; i++)
        add_wait(scan,
                 (struct pak_key){.texts = {component->name, (char const *)mpi->items[i].partners}},
                 scale * mpi->items[i].seconds);
    component->is_coupled |= mpi->is_coupled;
    return fmin(sum, elapsed);
}

static void add_figures(struct summary_scan *scan, struct summary_component *component,
                        struct reading *reading, struct pak_process const *process)
{
    int const rank = process->rank;
    struct field_totals *const all_fields = &scan->all_fields;
    double const elapsed = reading->elapsed;
    component->is_exact &= field_totals_end_process(all_fields, rank) && !reading->lacks_calls;
    if (scan->others->is_sealed && process->preloaded)
        mpi_waits_finish(&reading->mpi, process->preloaded, all_fields->calls,
                         all_fields->call_count);
    if (scan->counterparts && process->preloaded)
        mpi_waits_take_from_history(&reading->mpi, scan->counterparts, process);
    double const waiting = add_waits(scan, component, &reading->mpi, elapsed);
    pak_spread_add(&component->elapsed, elapsed, rank);
    pak_spread_add(&component->waiting, waiting, rank);
    pak_spread_add(&component->computing, elapsed - waiting, rank);
    /* The totals have the exchanges that the history left unattributed. */
    double const unexplained = fmax(fmin(reading->mpi.at_most, elapsed) - waiting, 0);
    component->unattributed += fmin(reading->mpi.unattributed, unexplained);
    component->unfinished += reading->is_unfinished;
}

void summary_scan_process(void *context, struct pak_process const *process)
{
    struct summary_scan *const scan = context;
    struct pak_summary *const summary = scan->summary;
    struct summary_process kept = {.rank = process->rank, .component = -1};
    char const *const name = pak_naming_header(process)->component;
    struct reading reading = {
        .elapsed = pak_seconds(pak_process_elapsed(process)),
        .mpi = {
            .others = scan->others, .pool = &scan->run->pool, .own = name, .rank = process->rank}};
    pak_run_report_add(&summary->report, process);
    if (process->paks[0]->wanted & PAK_READ_SAMPLES)
        pak_samples_add(&summary->samples, process);
    for (size_t i = 0; i < process->pak_count; i++)
        read_snapshot(scan, process->paks[i], &reading);
    if (!scan->others->is_sealed)
        summary_other_ranks_add_process(scan->others, process);
    if (reading.has_figures) {
        pak_run_filters_add(&summary->filters, scan->run, process);
        kept.component = join_component(summary, pak_naming_header(process));
        add_figures(scan, &summary->components[kept.component], &reading, process);
        summary_add_mpi_time(summary, process, &kept, reading.elapsed);
        site_costs_add_process(&scan->site_costs, summary->sites,
                               &summary->components[kept.component], process, reading.elapsed);
        if (scan->workloads)
            workloads_add(scan->workloads, process, summary->sites, &summary->samples);
    }
    mpi_waits_free(&reading.mpi);
    field_totals_forget_process(&scan->all_fields);
    *PAK_APPEND(scan->processes.all, scan->processes.count) = kept;
}
