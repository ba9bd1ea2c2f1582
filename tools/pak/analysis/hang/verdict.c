#include "analysis/hang/verdict.h"

#include "analysis/hang/activity.h"
#include "analysis/hang/edges.h"
#include "read/quick.h"
#include "util/memory.h"

#include <stdlib.h>

static void (*const edge_sources[])(struct hang_graph *, struct hang_job const *,
                                    struct hang_waits *) = {
    hang_add_exchange_edges,
    hang_add_setup_edges,
    hang_add_mpi_edges,
    hang_add_finalize_edges,
};

char const *hang_verdict_name(enum hang_verdict verdict)
{
    static char const *const names[] = {
        [HANG_VERDICT_FINISHED] = "finished",       [HANG_VERDICT_CRASHED] = "crashed",
        [HANG_VERDICT_MISMATCH] = "mismatch",       [HANG_VERDICT_DEADLOCK] = "deadlock",
        [HANG_VERDICT_BLOCKED] = "blocked",         [HANG_VERDICT_PROGRESSING] = "progressing",
        [HANG_VERDICT_INTERRUPTED] = "interrupted", [HANG_VERDICT_STALLED] = "stalled",
    };
    return names[verdict];
}

bool hang_verdict_is_finding(enum hang_verdict verdict)
{
    return verdict != HANG_VERDICT_FINISHED && verdict != HANG_VERDICT_PROGRESSING &&
           verdict != HANG_VERDICT_INTERRUPTED;
}

/* A wait has a node apart from its rank's: one thread may be stuck while another advances. */
static void build_graph(struct hang_diagnosis *diagnosis)
{
    struct hang_graph *const graph = &diagnosis->graph;
    for (size_t i = 0; i < diagnosis->job->rank_count; i++)
        hang_graph_add_node(graph, HANG_OPAQUE);
    for (size_t i = 0; i < sizeof edge_sources / sizeof *edge_sources; i++)
        edge_sources[i](graph, diagnosis->job, &diagnosis->waits);
    for (size_t i = 0; i < diagnosis->waits.count; i++) {
        struct hang_wait *const wait = &diagnosis->waits.items[i];
        if (wait->cause.kind == HANG_CAUSE_NONE)
            continue;
        wait->node = hang_graph_add_node(graph, HANG_ALL_OF);
        hang_graph_add_edge(graph, wait->rank, wait->node);
        hang_graph_add_edge(graph, wait->node, wait->cause.node);
    }
    hang_graph_seal(graph);
    hang_judge_activity(graph, diagnosis->job, &diagnosis->waits, diagnosis->limits);
}

static bool has_finished(struct hang_job const *job)
{
    return hang_count_ranks(job, hang_rank_has_closed) == job->rank_count && job->rank_count > 0 &&
           job->absent.missing == 0;
}

static bool accuse_fate(struct hang_diagnosis *diagnosis, enum hang_fate fate)
{
    bool found = false;
    for (size_t i = 0; i < diagnosis->job->rank_count; i++)
        if (diagnosis->job->ranks[i].fate == fate)
            found = diagnosis->is_culprit[i] = true;
    return found;
}

/* An exit with an error more often follows from another rank's fault or abort than causes it. */
static bool accuse_crashed(struct hang_diagnosis *diagnosis)
{
    bool const has_fault = accuse_fate(diagnosis, HANG_FAULTED);
    bool const has_abort = accuse_fate(diagnosis, HANG_ABORTED);
    return has_fault || has_abort || accuse_fate(diagnosis, HANG_FAILED);
}

static bool accuse_minority(struct hang_diagnosis *diagnosis)
{
    struct hang_mismatch *const mismatch = &diagnosis->mismatch;
    *mismatch = hang_mismatch_find(diagnosis->job, &diagnosis->waits, diagnosis->held);
    for (size_t i = 0; i < mismatch->count; i++)
        diagnosis->is_culprit[mismatch->calls[i].rank] |= mismatch->calls[i].is_minority;
    return mismatch->count > 0;
}

static bool accuse_involved(struct hang_diagnosis *diagnosis, enum hang_node_kind kind)
{
    bool found = false;
    for (size_t i = 0; i < diagnosis->job->rank_count; i++)
        if (diagnosis->involved[i] && diagnosis->graph.kinds[i] == kind)
            found = diagnosis->is_culprit[i] = true;
    return found;
}

static bool accuse_cycles(struct hang_diagnosis *diagnosis)
{
    free(diagnosis->involved);
    diagnosis->involved = hang_graph_deadlocked(&diagnosis->graph);
    return accuse_involved(diagnosis, HANG_ANY_OF);
}

/* Follows only the waits that would be held even if every OPAQUE node went on. */
static bool accuse_dead_ends(struct hang_diagnosis *diagnosis)
{
    bool *const surely_held = hang_graph_held(&diagnosis->graph, true);
    struct hang_search search = hang_search_new(&diagnosis->graph, surely_held, 0);
    for (size_t i = 0; i < diagnosis->waits.count; i++)
        if (diagnosis->waits.items[i].cause.kind != HANG_CAUSE_NONE)
            hang_search_from(&search, diagnosis->waits.items[i].node);
    memcpy(diagnosis->involved, search.seen, diagnosis->graph.node_count * sizeof(bool));
    hang_search_free(&search);
    free(surely_held);
    return accuse_involved(diagnosis, HANG_DEAD_END);
}

/* A wait that no advancing rank can end is a stall, however busy the others are. */
static bool is_advancing(struct hang_diagnosis const *diagnosis)
{
    for (size_t i = 0; i < diagnosis->waits.count; i++) {
        struct hang_wait const *const wait = &diagnosis->waits.items[i];
        if (wait->cause.kind != HANG_CAUSE_NONE && diagnosis->held[wait->node])
            return false;
    }
    for (size_t i = 0; i < diagnosis->job->rank_count; i++)
        if (diagnosis->graph.kinds[i] == HANG_FREE)
            return true;
    return false;
}

static enum hang_verdict decide(struct hang_diagnosis *diagnosis)
{
    if (has_finished(diagnosis->job))
        return HANG_VERDICT_FINISHED;
    if (accuse_crashed(diagnosis))
        return HANG_VERDICT_CRASHED;
    if (accuse_minority(diagnosis))
        return HANG_VERDICT_MISMATCH;
    if (accuse_cycles(diagnosis))
        return HANG_VERDICT_DEADLOCK;
    if (accuse_dead_ends(diagnosis))
        return HANG_VERDICT_BLOCKED;
    if (!is_advancing(diagnosis))
        return HANG_VERDICT_STALLED;
    return diagnosis->job->liveness == HANG_ENDED ? HANG_VERDICT_INTERRUPTED
                                                  : HANG_VERDICT_PROGRESSING;
}

static int relevance_of(struct hang_diagnosis const *diagnosis,
                        struct hang_operation const *operation)
{
    bool const is_culprit =
        operation->obstacle == HANG_NAMED_PEER && diagnosis->is_culprit[operation->node];
    return 4 * (is_culprit + diagnosis->involved[operation->node]) +
           2 * diagnosis->held[operation->node] + hang_obstacle_is_known(operation->obstacle);
}

static void choose_lead(struct hang_diagnosis const *diagnosis, struct hang_wait *wait)
{
    for (size_t i = 0; i < wait->operation_count; i++)
        if (!wait->lead ||
            relevance_of(diagnosis, &wait->operations[i]) > relevance_of(diagnosis, wait->lead))
            wait->lead = &wait->operations[i];
}

void hang_diagnose(struct hang_diagnosis *diagnosis, struct hang_job const *job,
                   struct hang_limits limits)
{
    *diagnosis = (struct hang_diagnosis){.job = job,
                                         .limits = limits,
                                         .waits = hang_waits_find(job, limits),
                                         .is_culprit = pak_allocate(job->rank_count, sizeof(bool))};
    build_graph(diagnosis);
    diagnosis->held = hang_graph_held(&diagnosis->graph, false);
    diagnosis->involved = pak_allocate(diagnosis->graph.node_count, sizeof(bool));
    diagnosis->verdict = decide(diagnosis);
    for (size_t i = 0; i < diagnosis->waits.count; i++)
        choose_lead(diagnosis, &diagnosis->waits.items[i]);
}

void hang_diagnosis_free(struct hang_diagnosis *diagnosis)
{
    free(diagnosis->mismatch.calls);
    free(diagnosis->is_culprit);
    free(diagnosis->involved);
    free(diagnosis->held);
    hang_graph_free(&diagnosis->graph);
    hang_waits_free(&diagnosis->waits);
}
