#include "analysis/hang/fate.h"

#include <fnmatch.h>

bool hang_has_finalized(struct pak_snapshot const *pak)
{
    struct pak_read_totals const *const totals = &pak->comments.totals;
    for (size_t i = 0; i < totals->function_count; i++)
        if (strcmp(totals->functions[i].name, "MPI_Finalize") == 0)
            return true;
    return false;
}

static bool has_own_fault(struct pak_read_status const *status)
{
    return fnmatch("SIG@(SEGV|BUS|FPE|ILL|TRAP|ABRT)", status->signal, FNM_EXTMATCH) == 0 &&
           status->signal_source != PAK_SOURCE_OTHER;
}

static bool may_follow_lost_peer(char const *mpi_error)
{
    return fnmatch("MPI_ERR_@(OTHER|INTERN|UNKNOWN|PROC_*)", mpi_error, FNM_EXTMATCH) == 0;
}

/* A preloaded pak of an earlier release has no `finalized`, but shows the call. */
static bool skipped_finalize(struct pak_snapshot const *pak)
{
    struct pak_comments const *const comments = &pak->comments;
    if (comments->header.preloaded > 0 && comments->totals.function_count > 0)
        return comments->status.state == PAK_STATE_EXITED && !hang_has_finalized(pak);
    return comments->status.finalized == 0;
}

/* A handler of the model's may turn any signal into an exit, or into pak_delete. */
static bool was_cut_short(struct pak_snapshot const *pak)
{
    struct pak_read_status const *const status = &pak->comments.status;
    if (!status->signal[0])
        return status->state == PAK_STATE_SIGNAL;
    return status->state == PAK_STATE_SIGNAL || status->state == PAK_STATE_ABORTED ||
           status->exit_status > 0 || skipped_finalize(pak) ||
           (status->state == PAK_STATE_EXITED && pak->open_count > 0);
}

enum hang_fate hang_fate_of(struct pak_snapshot const *pak)
{
    struct pak_read_status const *const status = &pak->comments.status;
    if (status->state == PAK_NO_NUMBER)
        return HANG_UNKNOWN;
    bool const is_stale =
        status->write_error > 0 || !pak->files.open || pak->open_unknown || pak->totals_unknown;
    if (status->state == PAK_STATE_RUNNING)
        return is_stale || pak_has_mode(pak, "at_finalize") ? HANG_UNKNOWN : HANG_ACTIVE;
    if (was_cut_short(pak))
        return has_own_fault(status) ? HANG_FAULTED : is_stale ? HANG_UNKNOWN : HANG_KILLED;
    if (status->state == PAK_STATE_ABORTED)
        return may_follow_lost_peer(status->mpi_error) ? HANG_CUT_OFF : HANG_ABORTED;
    if (status->exit_status > 0)
        return HANG_FAILED;
    if (skipped_finalize(pak))
        return HANG_LEFT;
    return status->state == PAK_STATE_FINISHED ? HANG_FINISHED : HANG_EXITED;
}
