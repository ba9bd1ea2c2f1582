/* Ranks that are done early sit in MPI_Finalize by design, so it counts as a wait only when no
 * other is stuck, and is held only if none of the remaining ranks advances. */
#include "analysis/hang/edges.h"

static struct hang_operation link_remaining(struct hang_graph *graph, struct hang_job const *job,
                                            struct hang_waits const *waits)
{
    struct hang_operation operation = {NULL, HANG_ALL_ENTERED,
                                       hang_graph_add_node(graph, HANG_ANY_OF)};
    for (size_t i = 0; i < job->rank_count; i++) {
        if (hang_is_in_finalize(waits, i) || job->ranks[i].fate == HANG_FINISHED ||
            job->ranks[i].has_finalized)
            continue;
        hang_graph_add_edge(graph, operation.node, i);
        operation.obstacle = HANG_LATE_MEMBERS;
    }
    bool const has_unseen =
        job->absent.missing > 0 || job->absent.untraced > 0 || job->absent.left_out > 0;
    if (has_unseen || operation.obstacle == HANG_ALL_ENTERED)
        hang_graph_add_edge(graph, operation.node, hang_graph_add_node(graph, HANG_OPAQUE));
    if (has_unseen && operation.obstacle == HANG_ALL_ENTERED)
        operation.obstacle = HANG_UNSEEN_PEER;
    return operation;
}

static pak_ns_t last_activity_of(struct hang_job const *job)
{
    pak_ns_t last = 0;
    for (size_t i = 0; i < job->rank_count; i++)
        last = pak_max(last, job->ranks[i].last_activity);
    return last;
}

/* The call's own work begins only when the last rank has come. */
static void count_from(struct hang_wait *wait, pak_ns_t time)
{
    wait->threshold += pak_max(0, time - hang_time(wait->pak, wait->row->tstart));
    wait->is_stuck = wait->lasted >= wait->threshold;
}

void hang_add_finalize_edges(struct hang_graph *graph, struct hang_job const *job,
                             struct hang_waits *waits)
{
    for (size_t i = 0; i < waits->count; i++)
        if (waits->items[i].cause.kind != HANG_CAUSE_NONE)
            return;
    struct hang_operation operation = {0};
    pak_ns_t const last_activity = last_activity_of(job);
    for (size_t i = 0; i < waits->count; i++) {
        struct hang_wait *const wait = &waits->items[i];
        if (!wait->is_stuck || !hang_wait_is_finalize(wait))
            continue;
        if (!operation.row)
            operation = link_remaining(graph, job, waits);
        operation.row = wait->row;
        if (operation.obstacle != HANG_LATE_MEMBERS)
            count_from(wait, last_activity);
        if (wait->is_stuck)
            hang_wait_depends_on(wait, operation);
    }
}
