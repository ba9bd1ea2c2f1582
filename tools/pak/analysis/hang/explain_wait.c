#include "analysis/hang/explain_wait.h"

#include "analysis/hang/activity.h"
#include "analysis/hang/explain_mpi.h"
#include "format/row.h"
#include "util/text.h"

#include <inttypes.h>
#include <stdlib.h>

/* "it", with the peer's name for the field if that differs. */
static char const *field_phrase(struct hang_wait const *wait)
{
    bool const is_renamed = wait->cause.field != wait->row->name.text;
    return is_renamed ? pak_phrase("it, as `%s`,", hang_name(wait->cause.field)) : "it";
}

static void tell_lag(FILE *out, struct hang_wait const *wait, size_t peers)
{
    struct hang_cause const *const cause = &wait->cause;
    char const *const verb = cause->peer_puts ? "put" : "got";
    if (cause->done == 0) {
        fprintf(out, " %s never %s it", hang_by_count(peers, "has", "have"), verb);
        if (cause->field != wait->row->name.text)
            fprintf(out, " (as `%s`)", hang_name(cause->field));
    } else if (cause->date[0]) {
        fprintf(out, " last %s %s for %s", verb, field_phrase(wait), hang_name(cause->date));
    } else {
        fprintf(out, " %s %s %s only %" PRId64 " of %" PRId64 " times",
                hang_by_count(peers, "has", "have"), verb, field_phrase(wait), cause->done,
                cause->needed);
    }
}

static bool sees_all_ranks(struct hang_job const *job)
{
    return !hang_has_fate(job, HANG_UNKNOWN) && job->absent.missing == 0 &&
           job->absent.untraced == 0;
}

static void tell_done(FILE *out, struct hang_job const *job, struct hang_wait const *wait)
{
    struct hang_cause const *const cause = &wait->cause;
    if (!sees_all_ranks(job) || job->absent.left_out > 0)
        fputs("on the ranks with usable files, ", out);
    fprintf(out, "%s has already %s %s", hang_name(cause->component),
            cause->peer_puts ? "put" : "asked for", field_phrase(wait));
    if (cause->date[0])
        fprintf(out, " up to %s", hang_name(cause->date));
    fprintf(out, " (%" PRId64 " %s, %" PRId64 " needed)", cause->done,
            hang_by_count((size_t)cause->done, "transfer", "transfers"), cause->needed);
}

static void tell_no_peer(FILE *out, struct hang_job const *job, struct hang_cause const *cause)
{
    if (cause->component)
        fprintf(out, "no usable files show what %s does", hang_name(cause->component));
    else
        fprintf(out, "nobody%s has %s a field of that name",
                sees_all_ranks(job) ? "" : " with usable files",
                cause->peer_puts ? "put" : "asked for");
}

static void tell_cause(FILE *out, struct hang_diagnosis const *diagnosis,
                       struct hang_wait const *wait, bool const *within)
{
    struct hang_cause const *const cause = &wait->cause;
    if (cause->kind == HANG_PEERS_ARE_DONE) {
        tell_done(out, diagnosis->job, wait);
    } else if (cause->kind == HANG_NO_PEER) {
        tell_no_peer(out, diagnosis->job, cause);
    } else {
        struct hang_set const peers = hang_ranks_behind(diagnosis, wait->cause.node, within);
        fputs(hang_ranks(diagnosis->job, peers), out);
        bool names_others = false;
        for (size_t i = 0; cause->has_further_peers && i < peers.count; i++)
            names_others |= diagnosis->job->ranks[peers.items[i]].component != cause->component;
        if (names_others)
            fprintf(out, " %s yet to %s it", hang_by_count(peers.count, "has", "have"),
                    cause->peer_puts ? "put" : "get");
        else if (cause->kind == HANG_PEERS_LAG)
            tell_lag(out, wait, peers.count);
        else
            fprintf(out, " %s not reached that call", hang_by_count(peers.count, "has", "have"));
        free(peers.items);
    }
}

/* Describes the coupler's wait around an MPI call that has replaced it in the graph. */
static void tell_enclosing(FILE *out, struct hang_diagnosis const *diagnosis,
                           struct hang_wait event)
{
    event.cause = event.set_aside;
    fputs(hang_event(event.row), out);
    if (event.cause.kind != HANG_CAUSE_NONE && event.cause.kind != HANG_NO_PEER) {
        fputs("; ", out);
        tell_cause(out, diagnosis, &event, NULL);
    }
}

void hang_tell_wait(FILE *out, struct hang_diagnosis const *diagnosis, struct hang_wait const *wait,
                    bool const *within)
{
    struct hang_set waiters = {0};
    for (size_t i = 0; i < diagnosis->waits.count; i++) {
        struct hang_wait const *const other = &diagnosis->waits.items[i];
        if (hang_is_told_with(diagnosis->job, wait, other, within))
            hang_set_add(&waiters, other->rank);
    }
    fprintf(out, "%s%s", hang_ranks(diagnosis->job, waiters),
            hang_by_count(waiters.count, " waits in ", " wait in "));
    if (wait->is_enclosed) {
        tell_enclosing(out, diagnosis, wait[-1]);
        fprintf(out, ". The %s waits in ", pak_event_type_name((int)wait[-1].row->type));
    }
    fputs(hang_event(wait->row), out);
    if (pak_row_is_mpi(wait->row)) {
        fputs(hang_site(hang_site_of(diagnosis->job, wait->pak, wait->row)), out);
        hang_tell_call(out, diagnosis, wait, within);
    } else {
        fputs("; ", out);
        tell_cause(out, diagnosis, wait, within);
    }
    free(waiters.items);
}

/* Of all its threads and paks, the event that began last; NULL if none is open. */
static struct pak_row const *innermost(struct hang_rank const *rank)
{
    struct pak_row const *found = NULL;
    for (size_t k = 0; k < rank->pak_count; k++)
        for (size_t i = 0; i < rank->paks[k]->stack_count; i++)
            if ((!found || rank->paks[k]->open[i].tstart >= found->tstart) &&
                !hang_has_stopped_polling(rank->paks[k], &rank->paks[k]->open[i]))
                found = &rank->paks[k]->open[i];
    return found;
}

bool hang_ranks_alike(struct hang_rank const *a, struct hang_rank const *b)
{
    struct pak_read_status const *const status = &a->main->comments.status;
    struct pak_read_status const *const other = &b->main->comments.status;
    bool const are_open = (a->fate == HANG_ACTIVE || a->fate == HANG_KILLED) &&
                          (b->fate == HANG_ACTIVE || b->fate == HANG_KILLED);
    if (!are_open && (a->fate != b->fate || status->signal != other->signal ||
                      status->exit_status != other->exit_status))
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
    if (row || !rank->preloaded) {
        fputs(row ? " in " : " outside any event", out);
    } else {
        row = last_call(rank->preloaded);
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
    } else if (rank->fate == HANG_ABORTED) {
        fprintf(out, " aborted with code %" PRId64, pak_max(status->exit_status, 0));
    } else if (rank->fate == HANG_VANISHED) {
        fprintf(out, " %s gone without a word, last seen", hang_by_count(count, "is", "are"));
    } else if (status->state == PAK_STATE_SIGNAL || status->signal[0]) {
        fprintf(out, " %s killed by %s", hang_by_count(count, "was", "were"),
                hang_name(status->signal));
    } else {
        fprintf(out, " exited with status %" PRId64, pak_max(status->exit_status, 0));
    }
    say_place(out, job, rank);
    fprintf(out, ", %s into the run", hang_duration(rank->ended));
}

void hang_tell_whereabouts(FILE *out, struct hang_job const *job, struct hang_rank const *rank,
                           size_t count)
{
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
