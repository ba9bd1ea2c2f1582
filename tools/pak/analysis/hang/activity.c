#include "analysis/hang/activity.h"

#include "util/memory.h"
#include "util/sort.h"

#include <pak.h>
#include <stdlib.h>

/* Balanced components hardly wait for each other, however long their steps are. So a rank
 * also has this many times its own usual step before it counts as standing still. */
enum { PACE_FACTOR = 3 };

static bool is_dead(struct hang_rank const *rank)
{
    return rank->fate == HANG_KILLED || rank->fate == HANG_VANISHED || rank->fate == HANG_CUT_OFF;
}

pak_ns_t hang_quiet_time(struct hang_job const *job, struct hang_rank const *rank)
{
    return pak_max(0, (is_dead(rank) ? job->horizon : rank->known_until) - rank->last_activity);
}

/* How long its innermost open event, or a gap between two events, has taken before. */
static pak_ns_t usual_pause(struct pak_snapshot const *pak)
{
    struct pak_row const *const inner = pak->stack_count ? &pak->open[pak->stack_count - 1] : NULL;
    pak_ns_t longest = 0;
    for (size_t i = 0; i < pak->recent_count; i++) {
        struct pak_row const *const row = &pak->recent[i];
        if (inner && row->type == inner->type && row->name.text == inner->name.text)
            longest = pak_max(longest, pak_bounded(row->duration));
        /* A request's row is written when it completes, but has the times of its starting call. */
        if (i > 0 && !pak_row_is_request(&row[-1]))
            longest = pak_max(longest, pak_bounded(row->tstart) - pak_bounded(row[-1].tend));
    }
    struct pak_read_totals const *const totals = &pak->comments.totals;
    for (size_t i = 0; inner && i < totals->timer_count; i++) {
        struct pak_read_timer const *const timer = &totals->timers[i];
        if (timer->name != inner->name.text || timer->running <= 0)
            continue;
        /* After pak_pause there is no telling how much of the running call is in `inclusive`. */
        if (totals->paused > 0)
            longest = pak_max(longest, pak_bounded(timer->longest));
        if (totals->paused > 0 || timer->calls < 2)
            continue;
        pak_ns_t const running = pak_bounded(totals->updated) - pak_bounded(inner->tstart);
        pak_ns_t const finished = pak_bounded(timer->inclusive) - pak_max(running, 0);
        longest = pak_max(longest, finished / (timer->calls - 1));
    }
    return longest;
}

static int64_t most_calls(struct pak_read_totals const *totals)
{
    int64_t most = 0;
    for (size_t i = 0; i < totals->function_count; i++)
        most = pak_max(most, totals->functions[i].calls);
    return most;
}

static pak_ns_t pace_of(struct hang_rank const *rank)
{
    pak_ns_t pace = 0;
    int64_t steps = 0;
    for (size_t k = 0; k < rank->pak_count; k++) {
        struct pak_read_totals const *const totals = &rank->paks[k]->comments.totals;
        pace = pak_max(pace, usual_pause(rank->paks[k]));
        for (size_t i = 0; i < totals->field_count; i++)
            steps = pak_max(steps, totals->fields[i].calls);
    }
    if (steps == 0 && rank->preloaded)
        steps = most_calls(&rank->preloaded->comments.totals);
    return steps > 1 ? pak_max(pace, rank->last_activity / steps) : pace;
}

/* Waits that are known to need a rank come before those that only might. */
static int order_by_certainty(void const *left, void const *right)
{
    struct hang_wait const *const a = *(struct hang_wait const *const *)left;
    struct hang_wait const *const b = *(struct hang_wait const *const *)right;
    int const order =
        PAK_ORDER(!hang_cause_names_ranks(&a->cause), !hang_cause_names_ranks(&b->cause));
    return order ? order : PAK_ORDER(a->threshold, b->threshold);
}

/* By rank, the lowest threshold of the stuck waits that depend on it; 0 if none does. */
static pak_ns_t *find_thresholds(struct hang_graph const *graph, struct hang_job const *job,
                                 struct hang_waits const *waits)
{
    struct hang_wait const **const stuck =
        pak_allocate(waits->count, sizeof(struct hang_wait const *));
    size_t count = 0;
    for (size_t i = 0; i < waits->count; i++)
        if (waits->items[i].cause.kind != HANG_CAUSE_NONE)
            stuck[count++] = &waits->items[i];
    pak_sort(stuck, count, sizeof(struct hang_wait const *), order_by_certainty);

    pak_ns_t *const threshold = pak_allocate(job->rank_count, sizeof *threshold);
    struct hang_search search = hang_search_new(graph, NULL, job->rank_count);
    for (size_t i = 0, next = 0; i < count; i++)
        for (hang_search_from(&search, stuck[i]->node); next < search.found_count; next++)
            if (search.found[next] < job->rank_count)
                threshold[search.found[next]] = stuck[i]->threshold;
    hang_search_free(&search);
    free(stuck);
    return threshold;
}

/* A rank that could still go on. Unlike one that has died, it proves nothing by standing still. */
static bool may_resume(struct hang_job const *job, struct hang_waits const *waits, size_t index)
{
    struct hang_rank const *const rank = &job->ranks[index];
    if (rank->fate == HANG_VANISHED)
        return job->liveness != HANG_ENDED && rank->process != HANG_ABSENT;
    return !rank->has_finalized && !hang_is_in_finalize(waits, index);
}

static enum hang_node_kind kind_of(struct hang_diagnosis const *diagnosis, size_t index,
                                   pak_ns_t threshold)
{
    struct hang_job const *const job = diagnosis->job;
    struct hang_waits const *const waits = &diagnosis->waits;
    struct hang_rank const *const rank = &job->ranks[index];
    if (rank->fate == HANG_UNKNOWN)
        return HANG_OPAQUE;
    if (rank->fate != HANG_ACTIVE && !is_dead(rank))
        return HANG_DEAD_END;

    bool has_young_wait = false;
    pak_ns_t own_threshold = PAK_FOREVER;
    for (size_t i = waits->first[index]; i < waits->first[index + 1]; i++) {
        struct hang_wait const *const wait = &waits->items[i];
        has_young_wait |= !wait->is_stuck && !hang_is_heartbeat(rank, wait->tid) &&
                          !(i + 1 < waits->count && wait[1].is_enclosed && wait[1].is_stuck);
        if (wait->cause.kind != HANG_CAUSE_NONE && !hang_wait_is_finalize(wait))
            own_threshold = pak_min(own_threshold, wait->threshold);
    }
    bool const is_stuck = own_threshold != PAK_FOREVER;
    bool const only_waits = is_stuck && diagnosis->spares[index].kind == HANG_NO_SPARE;
    if (diagnosis->limits.seeks_proof && !only_waits && may_resume(job, waits, index))
        return HANG_FREE;
    pak_ns_t const pace = diagnosis->limits.seeks_proof ? 0 : PACE_FACTOR * pace_of(rank);
    threshold =
        only_waits ? own_threshold : hang_limit(diagnosis->limits, pak_max(threshold, pace));

    if (hang_quiet_time(job, rank) < threshold)
        return HANG_FREE;
    if (is_dead(rank) && !is_stuck && job->horizon - rank->updated >= threshold)
        return HANG_DEAD_END;
    /* With out-of-date totals, the rank would seem to owe transfers that it has made. */
    if (has_young_wait || (rank->counts_lag && job->liveness != HANG_ENDED && !is_dead(rank)))
        return HANG_FREE;
    return is_stuck ? HANG_ANY_OF : HANG_DEAD_END;
}

void hang_judge_activity(struct hang_diagnosis *diagnosis)
{
    pak_ns_t *const threshold =
        find_thresholds(&diagnosis->graph, diagnosis->job, &diagnosis->waits);
    for (size_t i = 0; i < diagnosis->job->rank_count; i++)
        diagnosis->graph.kinds[i] = kind_of(diagnosis, i, threshold[i]);
    free(threshold);
}
