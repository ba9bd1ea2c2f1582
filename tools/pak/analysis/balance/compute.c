#include "analysis/balance/compute.h"

#include "analysis/balance/scan.h"
#include "model/missing_ranks.h"
#include "util/memory.h"
#include "util/numbers.h"
#include "util/sort.h"

/* A run is stuck if a wait that never ended took more than this share of the run time. */
static double const stuck_share = 0.1;

/* A rank that is missing from several paks counts once, so the world's size caps the sum. */
static void count_ranks(struct summary_coverage *coverage, struct pak_run const *run,
                        struct pak_snapshots const *snapshots, int64_t with_files)
{
    struct pak_missing_ranks absent = pak_missing_ranks_find(run, snapshots);
    coverage->ranks = with_files;
    coverage->left_out = absent.left_out;
    pak_add_figure(&coverage->ranks, absent.missing);
    pak_add_figure(&coverage->ranks, absent.untraced);
    pak_add_figure(&coverage->ranks, absent.left_out);
    pak_missing_ranks_free(&absent);
    int64_t world_size = 0;
    for (size_t i = 0; i < snapshots->count; i++)
        if (snapshots->ranks[i].readable)
            world_size = pak_max(world_size, snapshots->ranks[i].comments.header.world_size);
    if (world_size >= with_files)
        coverage->ranks = pak_min(coverage->ranks, world_size);
    coverage->left_out = pak_min(coverage->left_out, coverage->ranks - with_files);
}

static void finish_components(struct pak_summary *summary)
{
    struct summary_coverage *const coverage = &summary->coverage;
    /* With one component that never gave its size, as in a plain MPI program, all are its ranks. */
    if (summary->component_count == 1 && summary->components[0].size <= 0)
        summary->components[0].size = coverage->ranks;
    summary->is_exact = true;
    for (size_t i = 0; i < summary->component_count; i++) {
        struct summary_component *const component = &summary->components[i];
        component->size = pak_max(component->size, component->elapsed.count);
        component->is_exact &=
            component->size == component->elapsed.count && !component->unfinished;
        summary->is_exact &= component->is_exact;
        summary->run_time = fmax(summary->run_time, component->elapsed.max);
        coverage->measured += component->elapsed.count;
        coverage->unfinished += component->unfinished;
    }
    coverage->missing = coverage->ranks - coverage->measured - coverage->left_out;
    summary->is_exact &= coverage->measured == coverage->ranks;
    coverage->is_complete = coverage->measured == coverage->ranks && !coverage->unfinished &&
                            !coverage->dropped && !coverage->damaged;
}

static double coupling_cost(struct pak_summary const *summary)
{
    double work = 0;
    int64_t ranks = 0;
    bool is_coupled = false;
    for (size_t i = 0; i < summary->component_count; i++) {
        struct summary_component const *const component = &summary->components[i];
        work += pak_spread_mean(&component->computing) * (double)component->size;
        ranks += component->size;
        is_coupled |= component->is_coupled;
    }
    if (!is_coupled || ranks < summary->coverage.ranks || summary->run_time <= 0)
        return NAN;
    return fmax(1 - work / (summary->run_time * (double)ranks), 0);
}

PAK_DEFINE_ORDER(by_field, summary_field,
                 PAK_BY_TEXT(component) || PAK_BY_TEXT(name) || PAK_BY(type) || PAK_BY_TEXT(grid) ||
                     PAK_BY(put_idx))

static void finish_fields(struct pak_summary *summary, struct summary_scan const *scan)
{
    struct field_totals const *const all_fields = &scan->all_fields;
    summary->fields = pak_allocate(all_fields->index.count + 1, sizeof *summary->fields);
    for (size_t i = 0; i < all_fields->index.count; i++) {
        if (all_fields->fields[i].seconds.count == 0) {
            free(all_fields->fields[i].exchanges);
            continue;
        }
        summary->fields[summary->field_count] = all_fields->fields[i];
        summary_sum_exchanges(&summary->fields[summary->field_count++]);
    }
    PAK_SORT(summary->fields, summary->field_count, by_field);
}

static struct pak_partners const *partners_in_mpi(struct pak_summary *summary,
                                                  struct pak_pool *pool,
                                                  struct pak_partners const *partners)
{
    bool const has_no_figures =
        partners->count == 1 && !summary_component_named(summary, partners->names[0]);
    return has_no_figures ? pak_partners_named(pool, NULL, 0) : partners;
}

static void attribute_waits(struct pak_summary *summary, struct summary_scan const *scan)
{
    for (size_t i = 0; i < scan->wait_index.count; i++) {
        struct pak_key const *const key = &scan->wait_index.keys[i];
        struct pak_partners const *const in_mpi = (void const *)key->texts[1];
        struct summary_field const *const field =
            in_mpi ? NULL
                   : PAK_FIND(summary->fields, summary->field_count,
                              &scan->all_fields.fields[key->numbers[0]], by_field);
        struct summary_component *const component = summary_component_named(summary, key->texts[0]);
        if (!component || !(in_mpi || field) || scan->wait_seconds[i] <= 0)
            continue;
        double const seconds = scan->wait_seconds[i] / (double)component->elapsed.count;
        summary_add_wait(
            component, field ? field->partners : partners_in_mpi(summary, &scan->run->pool, in_mpi),
            (struct summary_wait_part){field, seconds});
    }
}

static void free_scan(struct summary_scan *scan)
{
    free(scan->all_fields.fields);
    field_totals_free(&scan->all_fields);
    pak_numbering_free(&scan->wait_index);
    free(scan->wait_seconds);
    free(scan->processes.all);
    pak_couplings_free(&scan->couplings);
}

/* What the passes over the files share. Only the first reads the samples and the workloads. */
struct passes {
    struct pak_run *run;
    struct pak_snapshots *snapshots;
    bool has_threads;
    struct pak_sites *sites;
    struct summary_other_ranks others;
    struct run_workloads workloads;
};

static struct pak_summary compute(struct passes *passes, unsigned also,
                                  struct pak_counterparts const *counterparts)
{
    struct pak_run *const run = passes->run;
    struct pak_summary summary = {
        .run_id = run->id, .report = pak_run_report_begin(run), .sites = passes->sites};
    summary.report.has_threads = passes->has_threads;
    struct summary_scan scan = {&summary,
                                run,
                                &passes->others,
                                counterparts,
                                also & PAK_READ_TRENDS ? &passes->workloads : NULL,
                                .all_fields.pool = &run->pool};
    pak_processes_visit(passes->snapshots, run,
                        PAK_READ_PROFILE | PAK_READ_EVENTS | PAK_READ_SITES | also,
                        summary_scan_process, &scan);
    pak_run_report_end(&summary.report);
    pak_samples_finish(&summary.samples);
    PAK_SORT(scan.processes.all, scan.processes.count, pak_order_ints);
    summary.coverage.damaged = (int64_t)run->damage_count;

    count_ranks(&summary.coverage, run, passes->snapshots, (int64_t)scan.processes.count);
    finish_components(&summary);
    site_costs_finish(&scan.site_costs, &summary);
    finish_fields(&summary, &scan);
    summary_find_partners(&summary, &scan.couplings, &run->pool);
    attribute_waits(&summary, &scan);
    summary.coupling_cost = coupling_cost(&summary);
    summary.is_stuck = pak_seconds(scan.longest_open_wait) > stuck_share * summary.run_time;
    summary_advise_split(&summary);
    if (!run->refusal)
        summary_measure_mpi(&summary, &scan.processes);
    summary_find_short_regions(&summary, &scan.regions);

    free_scan(&scan);
    return summary;
}

static struct pak_summary compute_again(struct passes *passes)
{
    pak_snapshots_free(passes->snapshots);
    if (!passes->others.has_dropped_rows)
        return compute(passes, 0, NULL);
    struct pak_counterparts counterparts = pak_counterparts_survey(passes->run);
    struct pak_summary const summary = compute(passes, PAK_READ_BINS, &counterparts);
    pak_counterparts_free(&counterparts);
    return summary;
}

struct pak_summary pak_summary_compute(struct pak_run *run, struct pak_snapshots *snapshots,
                                       unsigned also, bool has_threads)
{
    struct passes passes = {run, snapshots, has_threads, .sites = pak_sites_new()};
    struct pak_summary summary = compute(&passes, also | PAK_READ_WORKLOAD, NULL);
    if (!run->refusal && summary_other_ranks_seal(&passes.others)) {
        struct pak_samples const samples = summary.samples;
        summary.samples = (struct pak_samples){0};
        summary.sites = NULL;
        pak_summary_free(&summary);
        run->is_muted = true;
        summary = compute_again(&passes);
        run->is_muted = false;
        pak_samples_free(&summary.samples);
        summary.samples = samples;
    }
    summary_state_findings(&summary, &passes.workloads);
    workloads_free(&passes.workloads);
    summary_other_ranks_free(&passes.others);
    return summary;
}
