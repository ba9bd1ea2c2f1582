#include "analysis/hang/liveness.h"

#include "analysis/hang/consequences.h"
#include "analysis/hang/side_threads.h"
#include "util/memory.h"
#include "util/sort.h"

#include <stdlib.h>

/* A write may be this late, as the helper thread may have to wait for a core or the disk. */
#define LATENESS PAK_SECOND

/* NFS may hide a busy rank's writes from other hosts until the kernel writes them back. */
#define WRITEBACK_DELAY (60 * PAK_SECOND)

struct hang_rank_progress *hang_reduce_to_progress(struct hang_job *job, size_t *count)
{
    *count = job->rank_count;
    struct hang_rank_progress *const ranks = pak_allocate(*count, sizeof *ranks);
    for (size_t i = 0; i < *count; i++) {
        struct hang_rank const *const rank = &job->ranks[i];
        ranks[i] = (struct hang_rank_progress){rank->world_rank, rank->progress, rank->updated,
                                               rank->process == HANG_ABSENT};
    }
    hang_job_free(job);
    return ranks;
}

bool hang_compare_samples(struct hang_job *job, struct hang_rank_progress const *earlier,
                          size_t count)
{
    bool has_written = job->rank_count > count;
    size_t at = 0;
    for (size_t i = 0; i < job->rank_count; i++) {
        struct hang_rank *const rank = &job->ranks[i];
        while (at < count && earlier[at].world_rank < rank->world_rank)
            at++;
        if (at == count || earlier[at].world_rank != rank->world_rank)
            continue;
        rank->was_absent = earlier[at].is_absent;
        if (rank->progress != earlier[at].progress) {
            /* The rank has advanced even if its rows do not show it, as a filter may hide them. */
            rank->last_activity = pak_max(rank->last_activity, earlier[at].updated);
            has_written = true;
        }
        has_written |= rank->updated > earlier[at].updated;
    }
    return has_written;
}

/* A model may catch a signal and carry on. */
static bool may_record(struct hang_rank const *rank)
{
    struct pak_snapshot const *const pak = rank->main;
    return rank->fate == HANG_ACTIVE ||
           (rank->fate == HANG_KILLED && pak->comments.status.state == PAK_STATE_SIGNAL &&
            rank->process != HANG_ABSENT && !pak_has_mode(pak, "at_finalize"));
}

pak_ns_t hang_last_due(struct hang_job const *job)
{
    pak_ns_t due = -1;
    for (size_t i = 0; i < job->rank_count; i++)
        if (may_record(&job->ranks[i]))
            due = pak_max(due, job->ranks[i].due + LATENESS);
    return due;
}

bool hang_has_surely_ended(struct hang_job const *job)
{
    for (size_t i = 0; i < job->rank_count; i++) {
        struct hang_rank const *const rank = &job->ranks[i];
        if (rank->process != HANG_ABSENT && !pak_has_closed(rank->main))
            return false;
    }
    return job->rank_count > 0;
}

static enum hang_liveness liveness_of(struct hang_job const *job, pak_ns_t silence)
{
    if (hang_has_process(job, HANG_PRESENT))
        return HANG_RUNNING;
    pak_ns_t const due = hang_last_due(job);
    if (silence >= 0)
        return job->updated + silence <= due ? HANG_RUNNING : HANG_ENDED;
    if (hang_has_surely_ended(job))
        return HANG_ENDED;
    /* No write is ever due from a rank whose files are out of date. */
    bool could_run_unseen = job->rank_count == 0 || hang_has_fate(job, HANG_UNKNOWN);
    return (due < 0 ? could_run_unseen : job->read_at <= due) ? HANG_MAYBE_RUNNING : HANG_ENDED;
}

/* Once a signal to the whole job has killed most ranks, the waits of those that die later say
 * nothing about the model. */
static pak_ns_t end_of_dead_job(struct hang_job const *job)
{
    pak_ns_t *const deaths = pak_allocate(job->rank_count, sizeof *deaths);
    size_t count = 0;
    for (size_t i = 0; i < job->rank_count; i++)
        if (job->ranks[i].fate == HANG_KILLED)
            deaths[count++] = job->ranks[i].updated;
    PAK_SORT(deaths, count, pak_order_int64s);
    pak_ns_t end = count > job->rank_count / 2 ? deaths[job->rank_count / 2] : job->updated;
    free(deaths);

    for (size_t i = 0; i < job->rank_count; i++)
        if (!job->ranks[i].main->comments.status.signal[0])
            end = pak_max(end, job->ranks[i].updated);
    return end;
}

/* The present time counts only for a job that we can see running. */
static pak_ns_t horizon_of(struct hang_job const *job, pak_ns_t silence)
{
    if (job->liveness != HANG_RUNNING)
        return end_of_dead_job(job);
    if (hang_has_process(job, HANG_PRESENT))
        return pak_max(job->updated, pak_bounded(job->read_at));
    return job->updated + silence;
}

static bool may_be_hidden_by_cache(struct hang_job const *job, struct hang_rank const *rank)
{
    return job->liveness != HANG_ENDED && rank->process == HANG_UNSEEN &&
           rank->main->comments.status.unchanged_for < hang_pak_interval(rank->main) / 2 &&
           job->horizon - rank->updated < WRITEBACK_DELAY;
}

/* A rank writes whenever it changes, so its state holds for nearly as long as it is known to live.
 */
static void judge_active_rank(struct hang_job const *job, struct hang_rank *rank,
                              bool pids_are_ours)
{
    pak_ns_t const interval = hang_pak_interval(rank->main);
    if (may_be_hidden_by_cache(job, rank))
        return;
    bool const is_overdue = job->horizon > rank->due + interval + LATENESS;
    /* One reading may race a rank's clean end, or a kill of all. */
    bool const is_missed = rank->process == HANG_ABSENT && rank->was_absent && pids_are_ours;
    if (rank->process != HANG_PRESENT && (is_overdue || is_missed)) {
        rank->fate = HANG_VANISHED;
        return;
    }
    pak_ns_t const delay = pak_has_mode(rank->main, "instant") ? 0 : interval + interval / 2;
    pak_ns_t const alive_until =
        rank->process == HANG_PRESENT ? job->horizon : pak_min(job->horizon, rank->due);
    rank->known_until = pak_max(rank->known_until, alive_until - delay);
}

void hang_judge_liveness(struct hang_job *job, pak_ns_t silence)
{
    bool const pids_are_ours = hang_has_process(job, HANG_PRESENT);
    job->liveness = liveness_of(job, silence);
    job->horizon = horizon_of(job, silence);
    for (size_t i = 0; i < job->rank_count; i++) {
        struct hang_rank *const rank = &job->ranks[i];
        if (rank->fate == HANG_KILLED && rank->process == HANG_PRESENT)
            rank->fate = may_record(rank) ? HANG_ACTIVE : HANG_UNKNOWN;
        rank->known_until = pak_min(rank->updated, job->horizon);
        if (rank->fate == HANG_ACTIVE)
            judge_active_rank(job, rank, pids_are_ours);
        hang_discount_heartbeats(job, rank);
    }
    hang_excuse_consequences(job);
}
