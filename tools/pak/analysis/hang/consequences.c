#include "analysis/hang/consequences.h"

#include "analysis/hang/threads.h"
#include "model/time_axis.h"

/* MPI itself exits when it loses a peer, and a thread of its own does when it loses the launcher.
 */
static enum hang_fate fate_by_stack(struct hang_job const *job, struct hang_rank const *rank)
{
    struct hang_threads const *const threads = hang_threads_of(job, rank);
    struct pak_snapshot const *const pak = rank->main;
    if (threads->count == 0 || threads->items->read->state != PAK_THREAD_ENDING) {
        bool const is_in_mpi =
            pak->stack_count > 0 && hang_call_waits(pak, &pak->open[pak->stack_count - 1]);
        return is_in_mpi ? HANG_CUT_OFF : HANG_FAILED;
    }
    if (!hang_thread_is_within(threads->items, PAK_CODE_MPI))
        return HANG_FAILED;
    struct hang_thread const *const thread = threads->items;
    bool const is_mpis_own =
        thread->own == thread->stack.count && thread->read->tid != pak->comments.header.pid;
    return is_mpis_own ? HANG_KILLED : HANG_CUT_OFF;
}

/* MPI libraries abort or exit when they lose a peer, and runtimes do on SIGTERM. But a launcher
 * answers an abort with kills within milliseconds, so the kill must surely have come first. */
void hang_excuse_consequences(struct hang_job *job)
{
    pak_ns_t first_kill = PAK_FOREVER;
    for (size_t i = 0; i < job->rank_count; i++) {
        struct hang_rank const *const rank = &job->ranks[i];
        if (rank->fate == HANG_KILLED)
            first_kill = pak_min(first_kill, rank->ended + pak_time_uncertainty(rank->main));
    }
    for (size_t i = 0; i < job->rank_count; i++) {
        struct hang_rank *const rank = &job->ranks[i];
        bool const gave_up =
            rank->fate == HANG_LEFT || rank->fate == HANG_CUT_OFF || rank->fate == HANG_FAILED ||
            rank->fate == HANG_ABORTED ||
            (rank->fate == HANG_FAULTED && !strcmp(rank->main->comments.status.signal, "SIGABRT"));
        if (gave_up && rank->ended - pak_time_uncertainty(rank->main) > first_kill)
            rank->fate = HANG_KILLED;
        else if (rank->fate == HANG_FAILED)
            rank->fate = fate_by_stack(job, rank);
    }
}
