#include "analysis/hang/verdict.h"

#include "analysis/hang/activity.h"
#include "analysis/hang/crashes.h"
#include "analysis/hang/edges.h"
#include "util/memory.h"

#include <stdlib.h>

static void (*const edge_sources[])(struct hang_graph *, struct hang_job const *,
                                    struct hang_waits *) = {
    hang_add_exchange_edges, hang_add_setup_edges, hang_add_own_call_edges,
    hang_add_init_edges,     hang_add_mpi_edges,   hang_add_finalize_edges,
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

static bool is_in_graph(struct hang_wait const *wait)
{
    return wait->cause.kind != HANG_CAUSE_NONE;
}

/* A wait has a node apart from its rank's: one thread may be stuck while another advances. Beside
 * a stuck main thread, other threads may wait by design, as listeners do. */
static void link_rank(struct hang_diagnosis *diagnosis, size_t rank)
{
    struct hang_graph *const graph = &diagnosis->graph;
    struct hang_waits *const waits = &diagnosis->waits;
    bool is_stuck = false;
    bool main_is_stuck = false;
    for (size_t i = waits->first[rank]; i < waits->first[rank + 1]; i++)
        main_is_stuck |=
            is_in_graph(&waits->items[i]) && hang_wait_is_on_main_thread(&waits->items[i]);
    for (size_t i = waits->first[rank]; i < waits->first[rank + 1]; i++) {
        struct hang_wait *const wait = &waits->items[i];
        if (!is_in_graph(wait))
            continue;
        is_stuck = true;
        bool const is_aside = main_is_stuck && !hang_wait_is_on_main_thread(wait);
        wait->node = hang_graph_add_node(graph, is_aside ? HANG_ASIDE : HANG_ALL_OF);
        hang_graph_add_edge(graph, rank, wait->node);
        hang_graph_add_edge(graph, wait->node, wait->cause.node);
    }
    struct hang_spare_thread *const spare = &diagnosis->spares[rank];
    spare->kind = is_stuck ? hang_find_spare(diagnosis->job, waits, rank) : HANG_NO_SPARE;
    if (spare->kind != HANG_NO_SPARE) {
        spare->node = hang_graph_add_node(
            graph, spare->kind == HANG_SPARE_MAIN_THREAD ? HANG_DEAD_END : HANG_OPAQUE);
        hang_graph_add_edge(graph, rank, spare->node);
    }
}

static void build_graph(struct hang_diagnosis *diagnosis)
{
    struct hang_graph *const graph = &diagnosis->graph;
    for (size_t i = 0; i < diagnosis->job->rank_count; i++)
        hang_graph_add_node(graph, HANG_OPAQUE);
    for (size_t i = 0; i < sizeof edge_sources / sizeof *edge_sources; i++)
        edge_sources[i](graph, diagnosis->job, &diagnosis->waits);
    for (size_t i = 0; i < diagnosis->job->rank_count; i++)
        link_rank(diagnosis, i);
    hang_graph_seal(graph);
    hang_judge_activity(diagnosis);
}

/* Follows only the waits that would be held even if every OPAQUE node went on. A rank whose main
 * thread is at work is not held up itself, so its waits are followed only if nothing else is. */
static void involve_awaited(struct hang_diagnosis *diagnosis, bool from_all_waits)
{
    struct hang_graph const *const graph = &diagnosis->graph;
    bool *const surely_held = hang_graph_held(graph, true);
    for (size_t node = 0; node < graph->node_count; node++)
        surely_held[node] &= graph->kinds[node] != HANG_ASIDE;
    struct hang_search search = hang_search_new(graph, surely_held, 0);
    for (size_t i = 0; i < diagnosis->waits.count; i++) {
        struct hang_wait const *const wait = &diagnosis->waits.items[i];
        if (is_in_graph(wait) &&
            (from_all_waits || diagnosis->spares[wait->rank].kind == HANG_NO_SPARE))
            hang_search_from(&search, wait->node);
    }
    memcpy(diagnosis->involved, search.seen, graph->node_count * sizeof(bool));
    hang_search_free(&search);
    free(surely_held);
}

static bool has_finished(struct hang_job const *job)
{
    return hang_count_ranks(job, hang_rank_has_closed) == job->rank_count && job->rank_count > 0 &&
           job->absent.missing == 0 && !hang_has_fate(job, HANG_LEFT);
}

static bool is_held(struct hang_diagnosis const *diagnosis, struct hang_wait const *wait)
{
    return is_in_graph(wait) && diagnosis->held[wait->node];
}

static void find_mismatch(struct hang_diagnosis *diagnosis)
{
    struct hang_job const *const job = diagnosis->job;
    bool *const in_trouble = pak_allocate(job->rank_count, sizeof *in_trouble);
    for (size_t i = 0; i < job->rank_count; i++)
        in_trouble[i] = job->ranks[i].fate >= HANG_CUT_OFF;
    for (size_t i = 0; i < diagnosis->waits.count; i++)
        in_trouble[diagnosis->waits.items[i].rank] |=
            is_held(diagnosis, &diagnosis->waits.items[i]);
    diagnosis->mismatch = hang_mismatch_find(job, &diagnosis->waits, in_trouble);
    free(in_trouble);
}

static bool accuse_minority(struct hang_diagnosis *diagnosis)
{
    struct hang_mismatch const *const mismatch = &diagnosis->mismatch;
    for (size_t i = 0; i < mismatch->count; i++)
        diagnosis->is_culprit[mismatch->calls[i].rank] |= mismatch->calls[i].is_minority;
    return mismatch->count > 0;
}

/* MPI raises the error on whichever rank notices, which need not be the one that differs. */
static bool mismatch_has_raised_error(struct hang_diagnosis const *diagnosis)
{
    for (size_t i = 0; i < diagnosis->mismatch.count; i++) {
        size_t const rank = diagnosis->mismatch.calls[i].rank;
        struct pak_row const *const call = hang_waiting_call(&diagnosis->waits, rank);
        if (diagnosis->job->ranks[rank].main->comments.status.mpi_error[0] && call &&
            (call->comm < 0 ||
             (pak_row_is_collective(call) && call->comm == diagnosis->mismatch.comm)))
            return true;
    }
    return false;
}

static bool accuse_misuse(struct hang_diagnosis *diagnosis, bool of_collectives)
{
    bool found = false;
    for (size_t i = 0; i < diagnosis->waits.count; i++) {
        struct hang_wait const *const wait = &diagnosis->waits.items[i];
        if (wait->misuse != HANG_NO_MISUSE && is_held(diagnosis, wait) &&
            (wait->misuse == HANG_TWO_COLLECTIVES) == of_collectives)
            found = diagnosis->is_culprit[wait->rank] = true;
    }
    return found;
}

static bool accuse_cycles(struct hang_diagnosis *diagnosis)
{
    bool *const on_cycle = hang_graph_deadlocked(&diagnosis->graph);
    bool found = false;
    for (size_t i = 0; i < diagnosis->job->rank_count; i++)
        if (on_cycle[i])
            found = diagnosis->is_culprit[i] = true;
    free(found ? diagnosis->involved : on_cycle);
    diagnosis->involved = found ? on_cycle : diagnosis->involved;
    return found;
}

/* A main thread that does not wait may only be idling for the thread that does. So it is blamed
 * only if that thread's wait leads to nobody else. */
static bool accuse_dead_ends(struct hang_diagnosis *diagnosis)
{
    size_t const rank_count = diagnosis->job->rank_count;
    bool found = false;
    for (size_t i = 0; i < rank_count; i++)
        if (diagnosis->involved[i] && diagnosis->graph.kinds[i] == HANG_DEAD_END)
            found = diagnosis->is_culprit[i] = true;
    if (found)
        return true;
    involve_awaited(diagnosis, false);
    for (size_t i = 0; i < rank_count; i++)
        if (diagnosis->spares[i].kind == HANG_SPARE_MAIN_THREAD &&
            diagnosis->involved[diagnosis->spares[i].node])
            found = diagnosis->is_culprit[i] = true;
    return found;
}

static bool accuse_unstarted(struct hang_diagnosis *diagnosis)
{
    bool are_awaited = diagnosis->job->run->unstarted_ranks > 0;
    for (size_t i = 0; i < diagnosis->waits.count; i++)
        are_awaited |= is_in_graph(&diagnosis->waits.items[i]);
    if (are_awaited)
        diagnosis->unstarted = hang_unstarted_ranks(diagnosis->job, &diagnosis->unstarted_count);
    return diagnosis->unstarted_count > 0;
}

/* Nobody waits for a rank after MPI_Finalize, but the job does once the others have ended. */
static bool accuse_stragglers(struct hang_diagnosis *diagnosis)
{
    struct hang_job const *const job = diagnosis->job;
    bool are_last =
        !diagnosis->limits.seeks_proof && hang_count_ranks(job, hang_rank_has_closed) > 0;
    for (size_t i = 0; i < job->rank_count; i++)
        are_last &=
            hang_rank_is_past_mpi(&job->ranks[i]) && diagnosis->graph.kinds[i] == HANG_DEAD_END;
    bool found = false;
    for (size_t i = 0; are_last && i < job->rank_count; i++)
        if (!hang_rank_has_closed(&job->ranks[i]))
            found = diagnosis->is_culprit[i] = true;
    return found;
}

static bool culprit_is_awaited(struct hang_diagnosis const *diagnosis)
{
    for (size_t i = 0; i < diagnosis->job->rank_count; i++)
        if (diagnosis->is_culprit[i] && diagnosis->involved[i])
            return true;
    return false;
}

/* A wait that no advancing rank can end is a stall, however busy the others are. */
static bool is_advancing(struct hang_diagnosis const *diagnosis)
{
    for (size_t i = 0; i < diagnosis->waits.count; i++)
        if (is_held(diagnosis, &diagnosis->waits.items[i]))
            return false;
    for (size_t i = 0; i < diagnosis->job->rank_count; i++)
        if (diagnosis->graph.kinds[i] == HANG_FREE)
            return true;
    return false;
}

static enum hang_verdict decide(struct hang_diagnosis *diagnosis)
{
    involve_awaited(diagnosis, true);
    find_mismatch(diagnosis);
    if (mismatch_has_raised_error(diagnosis) && accuse_minority(diagnosis))
        return HANG_VERDICT_MISMATCH;
    if (hang_accuse_failures(diagnosis))
        return HANG_VERDICT_CRASHED;
    if (hang_accuse_leavers(diagnosis))
        return culprit_is_awaited(diagnosis) ? HANG_VERDICT_BLOCKED : HANG_VERDICT_CRASHED;
    if (has_finished(diagnosis->job))
        return HANG_VERDICT_FINISHED;
    if (accuse_misuse(diagnosis, true) ||
        (!diagnosis->mismatch.is_latent && accuse_minority(diagnosis)))
        return HANG_VERDICT_MISMATCH;
    if (accuse_cycles(diagnosis))
        return HANG_VERDICT_DEADLOCK;
    if (hang_accuse_odd_ends(diagnosis, false))
        return HANG_VERDICT_CRASHED;
    if (accuse_unstarted(diagnosis) || accuse_misuse(diagnosis, false) ||
        accuse_dead_ends(diagnosis) || accuse_stragglers(diagnosis))
        return HANG_VERDICT_BLOCKED;
    if (accuse_minority(diagnosis))
        return HANG_VERDICT_MISMATCH;
    bool const is_unexplained =
        is_advancing(diagnosis) || hang_has_fate(diagnosis->job, HANG_CUT_OFF);
    if (is_unexplained && hang_accuse_odd_ends(diagnosis, true))
        return HANG_VERDICT_CRASHED;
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

static void diagnose_within(struct hang_diagnosis *diagnosis, struct hang_job const *job,
                            struct hang_limits limits)
{
    *diagnosis =
        (struct hang_diagnosis){.job = job,
                                .limits = limits,
                                .waits = hang_waits_find(job, limits),
                                .spares = pak_allocate(job->rank_count, sizeof *diagnosis->spares),
                                .is_culprit = pak_allocate(job->rank_count, sizeof(bool))};
    build_graph(diagnosis);
    diagnosis->held = hang_graph_held(&diagnosis->graph, false);
    diagnosis->involved = pak_allocate(diagnosis->graph.node_count, sizeof(bool));
    diagnosis->verdict = decide(diagnosis);
    for (size_t i = 0; i < diagnosis->waits.count; i++)
        choose_lead(diagnosis, &diagnosis->waits.items[i]);
}

/* Whether only the run's history has kept some wait, or some rank's standstill, from counting. */
static bool history_may_hide_proof(struct hang_diagnosis const *diagnosis)
{
    if (diagnosis->limits.after >= 0 || diagnosis->verdict < HANG_VERDICT_BLOCKED)
        return false;
    pak_ns_t const least = hang_limit(diagnosis->limits, 0);
    for (size_t i = 0; i < diagnosis->waits.count; i++) {
        struct hang_wait const *const wait = &diagnosis->waits.items[i];
        if (wait->lasted >= least &&
            !(wait->is_stuck && diagnosis->verdict == HANG_VERDICT_BLOCKED))
            return true;
    }
    return false;
}

/* Waits that nothing can end are a hang, however long earlier ones have taken. */
void hang_diagnose(struct hang_diagnosis *diagnosis, struct hang_job const *job,
                   struct hang_limits limits)
{
    diagnose_within(diagnosis, job, limits);
    if (!history_may_hide_proof(diagnosis))
        return;
    struct hang_diagnosis proof;
    limits.seeks_proof = true;
    diagnose_within(&proof, job, limits);
    bool const is_stronger =
        proof.verdict <= HANG_VERDICT_BLOCKED && proof.verdict < diagnosis->verdict;
    hang_diagnosis_free(is_stronger ? diagnosis : &proof);
    if (is_stronger)
        *diagnosis = proof;
}

void hang_diagnosis_free(struct hang_diagnosis *diagnosis)
{
    free(diagnosis->unstarted);
    free(diagnosis->spares);
    free(diagnosis->mismatch.calls);
    free(diagnosis->is_culprit);
    free(diagnosis->involved);
    free(diagnosis->held);
    hang_graph_free(&diagnosis->graph);
    hang_waits_free(&diagnosis->waits);
}
