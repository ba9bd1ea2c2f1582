#include "analysis/hang/crashes.h"

bool hang_is_silent(struct hang_job const *job, struct hang_rank const *rank)
{
    struct pak_snapshot const *const pak = rank->main;
    bool const would_write_at_end = pak_has_mode(pak, "at_finalize") && pak->files.open &&
                                    !pak->open_unknown && pak->comments.status.write_error <= 0 &&
                                    pak->comments.status.state == PAK_STATE_RUNNING;
    return rank->fate == HANG_VANISHED ||
           (job->liveness == HANG_ENDED && (rank->fate == HANG_ACTIVE || would_write_at_end));
}

static bool accuse_fate(struct hang_diagnosis *diagnosis, enum hang_fate fate)
{
    bool found = false;
    for (size_t i = 0; i < diagnosis->job->rank_count; i++)
        if (diagnosis->job->ranks[i].fate == fate)
            found = diagnosis->is_culprit[i] = true;
    return found;
}

static bool was_ended_by_others(struct hang_rank const *rank)
{
    return rank->fate == HANG_KILLED || rank->fate == HANG_CUT_OFF;
}

/* A rank also falls silent when its disk stalls, or in a copy that took long. So its process must
 * be missing, or the job must have stopped with it. */
static bool accuse_vanished(struct hang_diagnosis *diagnosis, bool even_if_stuck)
{
    struct hang_job const *const job = diagnosis->job;
    bool const has_stopped = hang_count_ranks(job, was_ended_by_others) > 0;
    bool const sees_processes = hang_has_process(job, HANG_PRESENT);
    bool found = false;
    for (size_t i = 0; i < job->rank_count; i++) {
        bool const is_missed = sees_processes && job->ranks[i].process == HANG_ABSENT;
        bool const is_gone = even_if_stuck ? job->ranks[i].fate == HANG_VANISHED
                                           : hang_is_gone(job, &diagnosis->waits, i);
        if (is_gone && (has_stopped || is_missed || diagnosis->involved[i]))
            found = diagnosis->is_culprit[i] = true;
    }
    return found;
}

/* An exit with an error more often follows from another rank's end than causes it. */
bool hang_accuse_failures(struct hang_diagnosis *diagnosis)
{
    bool const has_fault = accuse_fate(diagnosis, HANG_FAULTED);
    bool const has_abort = accuse_fate(diagnosis, HANG_ABORTED);
    return has_fault || has_abort || accuse_vanished(diagnosis, false) ||
           accuse_fate(diagnosis, HANG_FAILED);
}

/* Some launchers let the other ranks finish their work, which a watcher must then not cut short. */
bool hang_accuse_leavers(struct hang_diagnosis *diagnosis)
{
    struct hang_job const *const job = diagnosis->job;
    bool matters = job->liveness == HANG_ENDED || hang_has_fate(job, HANG_KILLED);
    for (size_t i = 0; i < job->rank_count; i++)
        matters |= job->ranks[i].fate == HANG_LEFT && diagnosis->involved[i];
    return matters && accuse_fate(diagnosis, HANG_LEFT);
}

static char const *host_of(struct hang_rank const *rank)
{
    return rank->main->comments.header.host;
}

/* In MPI_Init it has no handler yet. */
static bool would_have_recorded_kill(struct hang_job const *job, struct hang_rank const *rank)
{
    struct pak_snapshot const *const pak = rank->main;
    return hang_is_silent(job, rank) && pak->comments.totals.catches_sigterm != 0 &&
           !(pak->stack_count > 0 && pak_call_is(&pak->open[0], PAK_KIND_INIT));
}

/* A launcher answers one rank's death with SIGTERM, which the others record. But its SIGKILL may
 * come before a rank has done so, and ranks that are silent here and there are due to that. */
static bool are_odd_ones_out(struct hang_job const *job)
{
    struct hang_rank const *first = NULL;
    size_t silent = 0;
    for (struct hang_rank const *rank = job->ranks; rank < job->ranks + job->rank_count; rank++) {
        if (!would_have_recorded_kill(job, rank))
            continue;
        first = silent++ ? first : rank;
        if (host_of(rank) != host_of(first))
            return false;
    }
    size_t on_host = 0;
    size_t witnesses = 0;
    size_t cut_off = 0;
    for (struct hang_rank const *rank = job->ranks; first && rank < job->ranks + job->rank_count;
         rank++) {
        on_host += host_of(rank) == host_of(first);
        witnesses +=
            rank->fate == HANG_KILLED || (first->has_finalized && rank->fate == HANG_FINISHED);
        cut_off += rank->fate == HANG_CUT_OFF;
    }
    /* A rank that MPI has ended shows nothing of the launcher's way, unless several have been. */
    witnesses += cut_off > silent ? cut_off : 0;
    return witnesses > 0 && (silent == 1 || silent == on_host || silent < witnesses);
}

/* MPI also exits, without an error, when the launcher of a hung job is being stopped. */
static bool accuse_cut_off(struct hang_diagnosis *diagnosis, bool even_if_stuck)
{
    bool found = false;
    for (size_t i = 0; i < diagnosis->job->rank_count; i++) {
        struct hang_rank const *const rank = &diagnosis->job->ranks[i];
        if (rank->fate == HANG_CUT_OFF &&
            (even_if_stuck || rank->main->comments.status.mpi_error[0] ||
             !hang_is_held_up(diagnosis->job, &diagnosis->waits, i)))
            found = diagnosis->is_culprit[i] = true;
    }
    return found;
}

bool hang_accuse_odd_ends(struct hang_diagnosis *diagnosis, bool even_if_stuck)
{
    struct hang_job const *const job = diagnosis->job;
    bool const has_odd_ones = are_odd_ones_out(job);
    bool found = false;
    for (size_t i = 0; has_odd_ones && i < job->rank_count; i++) {
        struct hang_rank const *const rank = &job->ranks[i];
        bool const stood_still =
            hang_is_held_up(job, &diagnosis->waits, i) ||
            (rank->has_finalized && diagnosis->graph.kinds[i] == HANG_DEAD_END);
        if (would_have_recorded_kill(job, rank) && (even_if_stuck || !stood_still))
            found = diagnosis->is_culprit[i] = true;
    }
    return found || (even_if_stuck && accuse_vanished(diagnosis, true)) ||
           accuse_cut_off(diagnosis, even_if_stuck);
}

char const *hang_silent_host(struct hang_diagnosis const *diagnosis)
{
    struct hang_job const *const job = diagnosis->job;
    char const *host = NULL;
    for (size_t i = 0; !host && i < job->rank_count; i++)
        host = diagnosis->is_culprit[i] ? host_of(&job->ranks[i]) : NULL;
    bool has_other_hosts = false;
    for (size_t i = 0; i < job->rank_count; i++) {
        bool const is_there = host_of(&job->ranks[i]) == host;
        if (is_there ? !hang_is_silent(job, &job->ranks[i]) : diagnosis->is_culprit[i])
            return NULL;
        has_other_hosts |= !is_there;
    }
    return has_other_hosts && host && host[0] ? host : NULL;
}
