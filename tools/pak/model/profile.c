#include "model/profile.h"

#include "util/memory.h"
#include "util/numbers.h"

#include <limits.h>
#include <stdlib.h>

static void require(bool has_memory)
{
    if (!has_memory)
        pak_out_of_memory();
}

int pak_path_node(struct pak_profile *profile, int parent, char const *name)
{
    int const node = pak_profile_child(profile, parent, name);
    require(node != PAK_NO_NODE);
    return node;
}

int *pak_timer_nodes(struct pak_profile *profile, int root, struct pak_read_totals const *totals)
{
    int *const nodes = pak_allocate(totals->timer_count, sizeof *nodes);
    for (size_t i = 0; i < totals->timer_count; i++) {
        struct pak_read_timer const *const timer = &totals->timers[i];
        struct pak_read_timer const *const parent = pak_totals_parent(totals, i);
        nodes[i] =
            pak_path_node(profile, parent ? nodes[parent - totals->timers] : root, timer->name);
    }
    return nodes;
}

struct pak_timer_figures pak_timer_figures_of(struct pak_read_timer const *timer)
{
    pak_ns_t const exclusive = pak_max(timer->exclusive, 0);
    struct pak_extremes extremes = {0};
    if (timer->shortest >= 0 && timer->longest >= timer->shortest)
        extremes = (struct pak_extremes){timer->shortest, timer->longest, true};
    return (struct pak_timer_figures){.calls = (uint64_t)pak_max(timer->calls, 0),
                                      .inclusive = pak_max(timer->inclusive, 0),
                                      .exclusive = exclusive,
                                      .mpi = pak_min(pak_max(timer->mpi, 0), exclusive),
                                      .exchanges = pak_min(pak_max(timer->exchanges, 0), exclusive),
                                      .running = timer->running > 0,
                                      .extremes = extremes};
}

/* The files give that part of the timers only under `pak run`, and old ones never. */
static void add_time_in_mpi(struct pak_profile *profile, struct pak_read_totals const *totals,
                            int const *nodes)
{
    struct pak_path_mpi *const paths = pak_allocate(totals->timer_count, sizeof *paths);
    for (size_t i = 0; i < totals->timer_count; i++) {
        struct pak_read_timer const *const timer = &totals->timers[i];
        struct pak_read_timer const *const parent = pak_totals_parent(totals, i);
        struct pak_timer_figures const figures = pak_timer_figures_of(timer);
        paths[i] = (struct pak_path_mpi){nodes[i], parent ? (int)(parent - totals->timers) : -1,
                                         timer->mpi == PAK_NO_TIME ? 0 : figures.calls,
                                         (double)figures.inclusive, (double)figures.mpi};
    }
    pak_profile_add_paths_mpi(profile, paths, totals->timer_count);
    free(paths);
}

static void add_timers(struct pak_profile *profile, struct pak_thread_paths *paths,
                       struct pak_read_totals const *totals, int rank)
{
    int *const nodes = pak_timer_nodes(profile, 0, totals);
    for (size_t i = 0; i < totals->timer_count; i++) {
        struct pak_read_timer const *const timer = &totals->timers[i];
        struct pak_thread_path const path = {pak_max(timer->thread, 0), nodes[i],
                                             pak_timer_figures_of(timer)};
        require(pak_thread_paths_add(paths, profile, rank, path));
    }
    if (totals->timer_count > 0 && totals->timers[0].mpi != PAK_NO_TIME)
        add_time_in_mpi(profile, totals, nodes);
    free(nodes);
}

static struct pak_step_summary steps_of(struct pak_read_steps const *steps)
{
    return (struct pak_step_summary){
        .count = (uint64_t)pak_max(steps->count, 0),
        .wall_time = pak_max(steps->wall_seconds, 0),
        .model_time = {pak_calendar_named(steps->calendar),
                       steps->calendar_assumed > 0,
                       {pak_max(steps->model_days, 0), pak_max(steps->model_seconds, 0)}},
    };
}

static void add_overhead(struct pak_path_stats *stats, struct pak_comments const *comments)
{
    struct pak_read_costs const *const read = &comments->totals.costs;
    struct pak_costs const costs = {pak_max(read->timer, 0), read->event,
                                    pak_max(read->writing, 0)};
    if (costs.event > 0)
        pak_rank_times_add(&stats->overhead,
                           pak_overhead(costs, (uint64_t)pak_max(comments->status.progress, 0),
                                        (uint64_t)pak_max(comments->totals.filtered, 0), 0));
}

/* The paks of a process share its cores. */
static void describe_rank(struct pak_profile *profile, struct pak_comments const *comments)
{
    struct pak_read_totals const *const totals = &comments->totals;
    struct pak_path_stats *const stats = &profile->nodes[0].stats;
    stats->losses.dropped += (uint64_t)pak_max(comments->status.dropped, 0);
    stats->losses.filtered += (uint64_t)pak_max(totals->filtered, 0);
    stats->losses.refused += (uint64_t)pak_max(totals->refused, 0);
    stats->losses.failed_writers |= comments->status.write_error > 0;
    if (totals->paused > stats->paused.max)
        pak_rank_times_add(&stats->paused, (double)(totals->paused - stats->paused.max));
    add_overhead(stats, comments);
    if (stats->steps.count == 0) {
        stats->steps = steps_of(&totals->steps);
        stats->cores = totals->steps.cores > 0 ? totals->steps.cores : 1;
    }
    for (size_t i = 0; i < totals->fact_count; i++)
        require(pak_profile_add_metadata(profile, 0, totals->facts[i].key, totals->facts[i].value));
}

static void add_pak(struct pak_profile *tree, struct pak_thread_paths *paths,
                    struct pak_comments const *comments, int rank)
{
    struct pak_read_totals const *const totals = &comments->totals;
    describe_rank(tree, comments);
    add_timers(tree, paths, totals, rank);
    for (size_t i = 0; i < totals->function_count; i++)
        require(pak_profile_add_mpi(tree, 0, totals->functions[i].name, rank,
                                    (uint64_t)pak_max(totals->functions[i].calls, 0),
                                    pak_max(totals->functions[i].seconds, 0)));
}

static void merge_into(struct pak_profile *all, struct pak_profile *one)
{
    size_t length = 0;
    char *const packed = pak_profile_pack(one, &length);
    require(packed && pak_profile_merge_packed(all, packed, length));
    free(packed);
    pak_profile_destroy(one);
}

static bool has_totals_of(struct pak_snapshot const *pak, char const *component)
{
    return pak->comments.header.component == component &&
           pak->comments.totals.updated != PAK_NO_TIME;
}

static size_t first_pak_of(struct pak_process const *process, char const *component)
{
    size_t first = 0;
    while (first < process->pak_count && !has_totals_of(process->paks[first], component))
        first++;
    return first;
}

static void add_component(struct pak_timer_report *report, struct pak_process const *process,
                          char const *component)
{
    struct pak_timer_report own = {.has_threads = report->has_threads};
    struct pak_thread_paths paths = {0};
    pak_path_node(&own.profile, PAK_NO_NODE, component);
    pak_path_stats_add_thread(
        &own.profile.nodes[0].stats, process->rank,
        (struct pak_timer_figures){.inclusive = pak_process_elapsed(process)});
    for (size_t i = 0; i < process->pak_count; i++)
        if (has_totals_of(process->paks[i], component))
            add_pak(&own.profile, &paths, &process->paks[i]->comments, process->rank);
    require(pak_report_derive_views(&own, &paths));
    pak_thread_paths_free(&paths);
    merge_into(&report->profile, &own.profile);
    merge_into(&report->flat, &own.flat);
    if (own.has_threads)
        merge_into(&report->threads, &own.threads);
}

struct pak_timer_report pak_run_report_begin(struct pak_run const *run)
{
    int64_t size = 0;
    for (size_t i = 0; i < run->part_count; i++)
        size += pak_max(run->parts[i].size, 0);
    return (struct pak_timer_report){.run_id = run->id,
                                     .size = size < INT_MAX ? (int)size : INT_MAX};
}

void pak_run_report_add(struct pak_timer_report *report, struct pak_process const *process)
{
    for (size_t i = 0; i < process->pak_count; i++) {
        char const *const component = process->paks[i]->comments.header.component;
        size_t const first = first_pak_of(process, component);
        if (i == first)
            add_component(report, process, component);
        else if (i > first && report->size > 0)
            report->size--;
    }
}

void pak_run_report_end(struct pak_timer_report *report)
{
    require(pak_profile_sort_by_exclusive(&report->flat));
}
