#include "report/rank_profile.h"

#include <stdlib.h>

static bool add_thread(struct pak_profile *profile, struct pak_thread *thread, int world_rank,
                       bool has_mpi)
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
        ok = paths[i] != PAK_NO_NODE;
        struct pak_timer_figures const figures = pak_thread_timer_figures(thread, node, now, slope);
        in_mpi[i - 1] = (struct pak_path_mpi){paths[i], node->parent->index, figures.calls,
                                              (double)figures.inclusive, (double)figures.mpi};
        if (ok)
            pak_path_stats_add_thread(&profile->nodes[paths[i]].stats, world_rank, figures);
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
        for (struct pak_timer_node *node = PAK_ACQUIRE(thread->timers.root.next); node;
             node = PAK_ACQUIRE(node->next))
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

bool pak_profile_take(struct pak_profile *profile, struct pak_recorder *recorder, int world_rank,
                      pak_ns_t elapsed)
{
    struct pak_component const component = pak_component_current(&recorder->component);
    if (pak_profile_child(profile, PAK_NO_NODE, pak_component_text(&component)) == PAK_NO_NODE)
        return false;
    struct pak_path_stats *const stats = &profile->nodes[0].stats;
    pak_path_stats_add_thread(stats, world_rank, (struct pak_timer_figures){.inclusive = elapsed});
    stats->losses.filtered = pak_recorder_count(recorder).filtered;
    stats->losses.refused = PAK_GET(recorder->refused);
    stats->steps = pak_run_facts_steps(&recorder->facts);
    stats->cores = stats->steps.cores;
    char value[PAK_METADATA_VALUE_BYTES];
    PAK_FOR_EACH_METADATA (entry, &recorder->facts)
        if (!pak_profile_add_metadata(profile, 0, entry->key->text,
                                      pak_metadata_value(entry, value)))
            return false;

    PAK_FOR_EACH_THREAD (thread, recorder)
        if (!add_thread(profile, thread, world_rank, recorder->mpi != NULL))
            return false;
    PAK_FOR_EACH_THREAD (thread, recorder)
        if (!add_mpi_calls(profile, recorder->mpi, PAK_ACQUIRE(thread->mpi), world_rank))
            return false;
    return add_unused_timers(profile, recorder);
}
