#include "analysis/balance/summary.h"

#include "analysis/balance/scan.h"
#include "model/missing_ranks.h"
#include "util/memory.h"
#include "util/numbers.h"
#include "util/sort.h"

/* Of the run time. */
static double const stuck_share = 0.1;

void summary_spread_add(struct summary_spread *spread, double value, int rank)
{
    if (spread->count == 0 || value < spread->min)
        spread->min = value;
    if (spread->count == 0 || value > spread->max) {
        spread->max = value;
        spread->max_rank = rank;
    }
    spread->sum += value;
    spread->count++;
}

double summary_spread_mean(struct summary_spread const *spread)
{
    return spread->count > 0 ? spread->sum / (double)spread->count : NAN;
}

static int by_rank(void const *a, void const *b)
{
    return PAK_ORDER(((struct summary_process const *)a)->rank,
                     ((struct summary_process const *)b)->rank);
}

/* A rank that several paks lack must not count for each. */
static void count_ranks(struct summary_coverage *coverage, struct pak_run const *run,
                        struct pak_snapshots const *snapshots, int64_t with_files)
{
    struct pak_missing_ranks census = pak_missing_ranks_find(run, snapshots);
    coverage->ranks = with_files;
    for (size_t i = 0; i < census.count; i++) {
        pak_add_figure(&coverage->ranks,
                       census.components[i].missing + census.components[i].left_out);
        pak_add_figure(&coverage->left_out, census.components[i].left_out);
    }
    pak_missing_ranks_free(&census);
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
        work += summary_spread_mean(&component->computing) * (double)component->size;
        ranks += component->size;
        is_coupled |= component->is_coupled;
    }
    if (!is_coupled || ranks < summary->coverage.ranks || summary->run_time <= 0)
        return NAN;
    return fmax(1 - work / (summary->run_time * (double)ranks), 0);
}

static int by_field(void const *first, void const *second)
{
    struct summary_field const *const a = first;
    struct summary_field const *const b = second;
    int order = strcmp(a->component, b->component);
    order = order ? order : strcmp(a->name, b->name);
    order = order ? order : PAK_ORDER(a->type, b->type);
    order = order ? order : strcmp(a->grid, b->grid);
    return order ? order : PAK_ORDER(a->put_idx, b->put_idx);
}

static void finish_fields(struct pak_summary *summary, struct summary_scan const *scan)
{
    struct summary_ledger const *const ledger = &scan->ledger;
    summary->fields = pak_allocate(ledger->index.count + 1, sizeof *summary->fields);
    for (size_t i = 0; i < ledger->index.count; i++) {
        if (ledger->fields[i].seconds.count == 0) {
            free(ledger->fields[i].exchanges);
            continue;
        }
        summary->fields[summary->field_count] = ledger->fields[i];
        summary_sum_exchanges(&summary->fields[summary->field_count++],
                              scan->origin - scan->earliest_origin);
    }
    PAK_SORT(summary->fields, summary->field_count, by_field);
}

static void attribute_waits(struct pak_summary *summary, struct summary_scan const *scan)
{
    for (size_t i = 0; i < scan->wait_index.count; i++) {
        struct pak_key const *const key = &scan->wait_index.keys[i];
        struct summary_field const *const field =
            bsearch(&scan->ledger.fields[key->numbers[0]], summary->fields, summary->field_count,
                    sizeof *field, by_field);
        struct summary_component *component = summary->components;
        while (component->name != key->texts[0])
            component++;
        if (field && scan->wait_seconds[i] > 0)
            summary_add_wait(component, &field->partners,
                             scan->wait_seconds[i] / (double)component->elapsed.count);
    }
}

static void free_scan(struct summary_scan *scan)
{
    free(scan->ledger.fields);
    summary_ledger_free(&scan->ledger);
    pak_numbering_free(&scan->wait_index);
    free(scan->wait_seconds);
    free(scan->processes.all);
    free(scan->couplings.all);
}

struct pak_summary pak_summary_compute(struct pak_run *run, struct pak_snapshots *snapshots)
{
    struct pak_summary summary = {.run_id = run->id, .report = pak_run_report_begin(run)};
    struct summary_scan scan = {.summary = &summary, .run = run, .ledger.pool = &run->pool};
    pak_processes_visit(snapshots, run, PAK_READ_PROFILE | PAK_READ_EVENTS, summary_scan_process,
                        &scan);
    pak_run_report_end(&summary.report);
    PAK_SORT(scan.processes.all, scan.processes.count, by_rank);
    summary.coverage.damaged = (int64_t)run->damage_count;

    count_ranks(&summary.coverage, run, snapshots, (int64_t)scan.processes.count);
    finish_components(&summary);
    finish_fields(&summary, &scan);
    summary_find_partners(&summary, &scan.couplings);
    attribute_waits(&summary, &scan);
    summary.coupling_cost = coupling_cost(&summary);
    summary.is_stuck = pak_seconds(scan.longest_open_wait) > stuck_share * summary.run_time;
    summary_advise_split(&summary);
    if (!run->refusal)
        summary_measure_mpi(&summary, &scan.processes);
    summary_find_short_regions(&summary, &scan.regions);
    summary_state_findings(&summary);

    free_scan(&scan);
    return summary;
}

void pak_summary_free(struct pak_summary *summary)
{
    pak_run_report_free(&summary->report);
    for (size_t i = 0; i < summary->component_count; i++)
        free(summary->components[i].waits);
    for (size_t i = 0; i < summary->field_count; i++) {
        free(summary->fields[i].partners.names);
        free(summary->fields[i].exchanges);
    }
    for (size_t i = 0; i < summary->finding_count; i++)
        free(summary->findings[i].text);
    free(summary->components);
    free(summary->fields);
    free(summary->traffic.ranks);
    free(summary->traffic.components);
    free(summary->short_regions);
    free(summary->findings);
}
