#include "analysis/hang/explain_rank.h"

#include "analysis/hang/activity.h"
#include "analysis/hang/phrase.h"
#include "analysis/hang/side_threads.h"
#include "analysis/hang/threads.h"
#include "model/elapsed.h"

#include <inttypes.h>

/* Of all its threads and paks, the event that began last; NULL if none is open. What follows an
 * MPI_Abort that has returned, and what a heartbeat does, is beside the point. */
static struct pak_row const *innermost(struct hang_rank const *rank)
{
    struct pak_row const *found = rank->own_call;
    for (size_t k = 0; k < rank->pak_count; k++) {
        struct pak_snapshot const *const pak = rank->paks[k];
        for (size_t i = 0; i < pak->stack_count; i++) {
            struct pak_row const *const row = &pak->open[i];
            if (pak_call_is(row, PAK_KIND_ABORT))
                return row;
            if ((!found || row->tstart >= found->tstart) && !hang_has_stopped_polling(pak, row) &&
                !hang_is_heartbeat(rank, hang_tid_of(pak, row->thread)))
                found = row;
        }
    }
    return found;
}

bool hang_ranks_alike(struct hang_rank const *a, struct hang_rank const *b)
{
    struct pak_read_status const *const status = &a->main->comments.status;
    struct pak_read_status const *const other = &b->main->comments.status;
    bool const are_open = (a->fate == HANG_ACTIVE || a->fate == HANG_KILLED) &&
                          (b->fate == HANG_ACTIVE || b->fate == HANG_KILLED);
    if (!are_open &&
        (a->fate != b->fate || status->signal != other->signal ||
         status->exit_status != other->exit_status || status->mpi_error != other->mpi_error))
        return false;
    struct pak_row const *const here = innermost(a);
    struct pak_row const *const there = innermost(b);
    if (!here || !there)
        return here == there;
    return here->type == there->type && here->name.text == there->name.text;
}

/* Returns the last MPI call of a rank that is outside MPI; NULL if the files do not show it. */
static struct pak_row const *last_call(struct pak_snapshot const *pak)
{
    if (pak->stack_count > 0) /* a loop of polls that it has left */
        return &pak->open[pak->stack_count - 1];
    struct pak_row const *last = NULL;
    for (size_t i = 0; hang_pak_has_last_rows(pak) && i < pak->recent_count; i++)
        if (pak->recent[i].type == PAK_EVENT_TYPE_MPI &&
            (!last || pak->recent[i].tend >= last->tend))
            last = &pak->recent[i];
    for (size_t i = 0; i < pak->open_count; i++)
        if (!last || pak->open[i].tstart > last->tend)
            return &pak->open[pak->open_count - 1];
    return last;
}

static void say_place(FILE *out, struct hang_job const *job, struct hang_rank const *rank)
{
    struct pak_row const *row = innermost(rank);
    char const *const untraced = row ? NULL : hang_untraced_call(hang_threads_of(job, rank));
    if (untraced && rank->preloaded) {
        fprintf(out, " in %s", hang_name(untraced));
    } else if (row || !rank->preloaded) {
        fputs(row ? " in " : " outside any event", out);
    } else {
        row = rank->has_heartbeat ? NULL : last_call(rank->preloaded);
        fputs(row ? " outside MPI, after " : " outside MPI", out);
    }
    if (row)
        fputs(hang_event(row), out);
    if (row && rank->preloaded)
        fputs(hang_site(hang_site_of(job, rank->preloaded, row)), out);
}

static void tell_end(FILE *out, struct hang_job const *job, struct hang_rank const *rank,
                     size_t count)
{
    struct pak_read_status const *const status = &rank->main->comments.status;
    if (rank->fate == HANG_FAULTED && strcmp(status->signal, "SIGABRT") == 0) {
        fputs(" aborted (SIGABRT)", out);
    } else if (rank->fate == HANG_FAULTED) {
        fprintf(out, " died of %s", hang_name(status->signal));
    } else if (status->mpi_error[0]) {
        fprintf(out, " died of the MPI error %s", hang_name(status->mpi_error));
    } else if (rank->fate == HANG_ABORTED) {
        fprintf(out, " aborted with code %" PRId64, pak_max(status->exit_status, 0));
    } else if (status->state == PAK_STATE_RUNNING) {
        fprintf(out, " %s gone without a word, last seen", hang_by_count(count, "is", "are"));
    } else if (status->state == PAK_STATE_SIGNAL || status->signal[0]) {
        fprintf(out, " %s killed by %s", hang_by_count(count, "was", "were"),
                hang_name(status->signal));
    } else {
        fprintf(out, " exited with status %" PRId64 "%s", pak_max(status->exit_status, 0),
                rank->fate == HANG_LEFT ? " before MPI_Finalize," : "");
    }
    if (status->state == PAK_STATE_FINISHED && !rank->preloaded) {
        fputs(" after pak_delete", out);
        return;
    }
    say_place(out, job, rank);
    pak_ns_t const start =
        pak_process_span(pak_process_of(&job->snapshots, rank->world_rank)).start;
    fprintf(out, ", %s into the run", hang_duration(pak_max(rank->ended - start, 0)));
}

void hang_tell_whereabouts(FILE *out, struct hang_job const *job, struct hang_rank const *rank,
                           size_t count, bool has_crashed)
{
    if (has_crashed) {
        tell_end(out, job, rank, count);
        return;
    }
    struct pak_row const *const row = innermost(rank);
    bool const is_finalizing = row && pak_call_is(row, PAK_KIND_FINALIZE);
    /* If the rank had stood still well before the signal, report that rather than the kill. */
    bool const stood_still = rank->fate == HANG_KILLED &&
                             rank->updated - rank->last_activity > job->horizon - rank->updated;
    if (rank->fate == HANG_FINISHED) {
        fprintf(out, " %s already finished", hang_by_count(count, "has", "have"));
    } else if (is_finalizing && (rank->fate == HANG_ACTIVE || rank->fate == HANG_KILLED)) {
        fputs(hang_by_count(count, " is already", " are already"), out);
        say_place(out, job, rank);
    } else if (rank->fate == HANG_ACTIVE || stood_still) {
        fprintf(out, "%s recorded nothing for %s,",
                job->liveness == HANG_ENDED ? " had" : hang_by_count(count, " has", " have"),
                hang_duration(hang_quiet_time(job, rank)));
        say_place(out, job, rank);
    } else {
        tell_end(out, job, rank, count);
    }
}
