#include "report/rank_profile.h"

#include <stdlib.h>

static bool add_thread(struct pak_profile *profile, struct pak_thread_paths *listed,
                       struct pak_thread *thread, struct pak_thread_baseline const *baseline,
                       int world_rank, bool has_mpi)
{
    struct pak_timer_tree *const tree = &thread->timers;
    /* Nodes that the thread adds from now on are left for the next report. */
    size_t count = 0;
    for (struct pak_timer_node *node = &tree->root; node; node = PAK_ACQUIRE(node->next))
        count++;
    int *const paths = calloc(count, sizeof *paths); /* by index + 1; the root is the component */
    struct pak_path_mpi *const in_mpi = calloc(count, sizeof *in_mpi); /* by index */
    bool ok = paths && in_mpi;

    pak_ticks_t const now = pak_clock_now();
    uint64_t const slope = pak_clock_mean_slope();
    struct pak_timer_node *node = &tree->root;
    for (size_t i = 1; ok && i < count; i++) {
        node = PAK_ACQUIRE(node->next);
        paths[i] = pak_profile_child(profile, paths[node->parent->index + 1], node->name->text);
        struct pak_timer_figures const figures =
            pak_figures_since(baseline, thread, node, now, slope);
        in_mpi[i - 1] = (struct pak_path_mpi){paths[i], node->parent->index, figures.calls,
                                              (double)figures.inclusive, (double)figures.mpi};
        struct pak_thread_path const path = {PAK_GET(thread->number), paths[i], figures};
        ok = paths[i] != PAK_NO_NODE && pak_thread_paths_add(listed, profile, world_rank, path);
    }
    if (ok && has_mpi)
        pak_profile_add_paths_mpi(profile, in_mpi, count - 1);
    free(in_mpi);
    free(paths);
    return ok;
}

static bool add_unused_timers(struct pak_profile *profile, struct pak_recorder *recorder)
{
    int const count = PAK_ACQUIRE(recorder->names.timer_count);
    bool *const is_used = calloc((size_t)count + 1, sizeof *is_used);
    if (!is_used)
        return false;
    PAK_FOR_EACH_THREAD (thread, recorder)
        PAK_FOR_EACH_TIMER_NODE (node, &thread->timers)
            if (node->timer < count)
                is_used[node->timer] = true;

    bool ok = true;
    for (int timer = 0; ok && timer < count; timer++)
        ok = is_used[timer] ||
             pak_profile_child(profile, 0, recorder->names.timers[timer]->text) != PAK_NO_NODE;
    free(is_used);
    return ok;
}

static bool add_mpi_calls(struct pak_profile *profile, struct pak_mpi_record const *record,
                          struct pak_mpi_totals *totals, int world_rank)
{
    uint64_t const slope = pak_clock_mean_slope();
    for (int id = 0; totals && id < PAK_MAX_MPI_FUNCTIONS; id++) {
        struct pak_function_totals const sum = pak_site_table_sum(&totals->sites, id);
        if (sum.calls > 0 &&
            !pak_profile_add_mpi(profile, 0, record->functions[id]->text, world_rank, sum.calls,
                                 pak_clock_scale(sum.ticks, slope)))
            return false;
    }
    return true;
}

/* Fills an empty profile with the MPI calls of the whole run. */
static bool take_mpi_calls(struct pak_profile *calls, struct pak_recorder *recorder)
{
    if (pak_profile_child(calls, PAK_NO_NODE, "") == PAK_NO_NODE)
        return false;
    PAK_FOR_EACH_THREAD (thread, recorder)
        if (!add_mpi_calls(calls, recorder->mpi, PAK_ACQUIRE(thread->mpi), 0))
            return false;
    return true;
}

static bool add_mpi_calls_since(struct pak_profile *profile, struct pak_recorder *recorder,
                                struct pak_profile const *before, int world_rank)
{
    struct pak_profile all = {0};
    bool ok = take_mpi_calls(&all, recorder);
    int const top = pak_profile_find(before, 0, PAK_MPI_NODE);
    for (int i = 0; ok && i < all.count; i++) {
        struct pak_profile_node const *const node = &all.nodes[i];
        int const old = top == PAK_NO_NODE ? top : pak_profile_find(before, top, node->name);
        struct pak_path_stats const past =
            old == PAK_NO_NODE ? (struct pak_path_stats){0} : before->nodes[old].stats;
        if (node->depth == 2 && node->stats.calls > past.calls)
            ok = pak_profile_add_mpi(profile, 0, node->name, world_rank,
                                     node->stats.calls - past.calls,
                                     pak_ns_max(node->stats.max - past.max, 0));
    }
    pak_profile_destroy(&all);
    return ok;
}

static uint64_t timer_calls(struct pak_recorder *recorder)
{
    uint64_t calls = 0;
    PAK_FOR_EACH_THREAD (thread, recorder)
        PAK_FOR_EACH_TIMER_NODE (node, &thread->timers)
            calls += PAK_GET(node->calls);
    return calls;
}

static void add_overhead(struct pak_path_stats *stats, struct pak_recorder *recorder,
                         struct pak_recorder_counts counts)
{
    uint64_t const untraced = recorder->options.capacity == 0 ? timer_calls(recorder) : 0;
    struct pak_costs const costs = pak_recorder_costs(recorder);
    if (costs.event > 0)
        pak_rank_times_add(&stats->overhead,
                           pak_overhead(costs, counts.progress, counts.filtered, untraced));
}

static bool describe_rank(struct pak_profile *profile, struct pak_recorder *recorder,
                          int world_rank, pak_ns_t elapsed)
{
    struct pak_component const component = pak_component_current(&recorder->component);
    if (pak_profile_child(profile, PAK_NO_NODE, pak_component_text(&component)) == PAK_NO_NODE)
        return false;
    struct pak_path_stats *const stats = &profile->nodes[0].stats;
    pak_path_stats_add_thread(stats, world_rank, (struct pak_timer_figures){.inclusive = elapsed});
    struct pak_recorder_counts const counts = pak_recorder_count(recorder);
    stats->losses.filtered = counts.filtered;
    stats->losses.refused = PAK_GET(recorder->refused);
    stats->steps = pak_run_facts_steps(&recorder->facts);
    stats->cores = stats->steps.cores;
    char value[PAK_METADATA_VALUE_BYTES];
    PAK_FOR_EACH_METADATA (entry, &recorder->facts)
        if (!pak_profile_add_metadata(profile, 0, entry->key->text,
                                      pak_metadata_value(entry, value)))
            return false;
    pak_ns_t const paused = pak_recorder_paused(recorder);
    if (paused > 0)
        pak_rank_times_add(&stats->paused, (double)paused);
    add_overhead(stats, recorder, counts);
    return true;
}

bool pak_profile_take(struct pak_profile *profile, struct pak_thread_paths *paths,
                      struct pak_recorder *recorder, struct pak_baseline *baseline, int world_rank,
                      pak_ns_t started, pak_ns_t elapsed)
{
    if (!describe_rank(profile, recorder, world_rank, elapsed))
        return false;
    pak_lock_acquire(&baseline->lock, PAK_FOREVER);
    if (baseline->time != 0)
        pak_rank_times_add(&profile->nodes[0].stats.reset, (double)(baseline->time - started));
    bool ok = true;
    PAK_FOR_EACH_THREAD (thread, recorder)
        ok = ok && add_thread(profile, paths, thread, pak_baseline_of(baseline, thread), world_rank,
                              recorder->mpi != NULL);
    ok = ok && add_mpi_calls_since(profile, recorder, &baseline->mpi, world_rank);
    pak_lock_release(&baseline->lock);
    return ok && add_unused_timers(profile, recorder);
}

bool pak_profile_reset(struct pak_baseline *baseline, struct pak_recorder *recorder)
{
    struct pak_profile mpi = {0};
    pak_lock_acquire(&baseline->lock, PAK_FOREVER);
    bool const ok = take_mpi_calls(&mpi, recorder) && pak_baseline_take_timers(baseline, recorder);
    pak_profile_destroy(ok ? &baseline->mpi : &mpi);
    if (ok)
        baseline->mpi = mpi;
    pak_lock_release(&baseline->lock);
    return ok;
}
