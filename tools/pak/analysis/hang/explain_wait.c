#include "analysis/hang/explain_wait.h"

#include "analysis/hang/explain_coupling.h"
#include "analysis/hang/explain_mpi.h"
#include "analysis/hang/threads.h"
#include "format/row.h"
#include "util/text.h"

#include <inttypes.h>
#include <stdlib.h>

/* Whether the cause is about another field, which the coupler sends together with the wait's. */
static bool is_about_other_field(struct hang_wait const *wait)
{
    struct hang_cause const *const cause = &wait->cause;
    return cause->coupling.end && cause->peer_puts &&
           cause->coupling.target_field != wait->row->name.text;
}

/* "it", with the peer's name for the field if that differs. */
static char const *field_phrase(struct hang_wait const *wait, bool ends_clause)
{
    char const *const name = hang_name(wait->cause.field);
    if (is_about_other_field(wait))
        return pak_phrase("`%s`, which goes with it,", name);
    if (wait->cause.field == wait->row->name.text)
        return "it";
    return ends_clause ? pak_phrase("it (as `%s`)", name) : pak_phrase("it, as `%s`,", name);
}

static void tell_lag(FILE *out, struct hang_wait const *wait, size_t peers)
{
    struct hang_cause const *const cause = &wait->cause;
    char const *const verb = cause->peer_puts ? "put" : "got";
    if (cause->done == 0) {
        fprintf(out, " %s never %s %s", hang_by_count(peers, "has", "have"), verb,
                field_phrase(wait, true));
    } else if (cause->date[0]) {
        fprintf(out, " last %s %s for %s", verb, field_phrase(wait, false), hang_name(cause->date));
        /* The Nth put feeds the Nth get, whatever a lag has made of their dates. */
        if (cause->coupling.end && strverscmp(cause->date, wait->row->datetime.text) >= 0)
            fprintf(out, ", but only %" PRId64 " of %" PRId64 " times,", cause->done,
                    cause->needed);
    } else {
        fprintf(out, " %s %s %s only %" PRId64 " of %" PRId64 " times",
                hang_by_count(peers, "has", "have"), verb, field_phrase(wait, false), cause->done,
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
            cause->peer_puts ? "put" : "asked for", field_phrase(wait, false));
    if (cause->date[0])
        fprintf(out, " up to %s", hang_name(cause->date));
    fprintf(out, " (%" PRId64 " %s, %" PRId64 " needed)", cause->done,
            hang_by_count((size_t)cause->done, "transfer", "transfers"), cause->needed);
}

static void tell_no_peer(FILE *out, struct hang_job const *job, struct hang_cause const *cause)
{
    if (cause->component && !cause->component[0])
        fprintf(out, "no usable files show who %s it as `%s`", cause->peer_puts ? "puts" : "gets",
                hang_name(cause->field));
    else if (cause->component)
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
    } else if (cause->kind == HANG_PEERS_UNKNOWN) {
        fputs("the files do not show for whom", out);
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
        if (!names_others)
            fputs(hang_model_time(diagnosis->job, peers), out);
        free(peers.items);
    }
    fputs(hang_coupling_terms(wait), out);
}

static void tell_event(FILE *out, struct hang_diagnosis const *diagnosis,
                       struct hang_wait const *event)
{
    fprintf(out, "%s%s", hang_event(event->row), hang_coupler_site(diagnosis->job, event));
}

/* Describes the coupler's wait around an MPI call that has replaced it in the graph. Returns
 * whether that has named ranks. */
static bool tell_enclosing(FILE *out, struct hang_diagnosis const *diagnosis,
                           struct hang_wait event)
{
    event.cause = event.set_aside;
    tell_event(out, diagnosis, &event);
    if (event.cause.kind != HANG_CAUSE_NONE &&
        (event.cause.kind != HANG_NO_PEER || event.cause.coupling.end)) {
        fputs("; ", out);
        tell_cause(out, diagnosis, &event, NULL);
    }
    return hang_cause_names_ranks(&event.cause);
}

/* Whether the call waits only for components that the event around it has named. A rank may also
 * wait for one of its own, while the coupler remaps. */
static bool agrees_with_event(struct hang_diagnosis const *diagnosis, struct hang_wait const *call)
{
    struct hang_set const awaited = hang_ranks_behind(diagnosis, call->cause.node, NULL);
    bool agrees = true;
    for (size_t i = 0; i < awaited.count; i++)
        agrees &= diagnosis->job->ranks[awaited.items[i]].component == call[-1].set_aside.component;
    free(awaited.items);
    return agrees;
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
    free(waiters.items);
    if (!pak_row_is_mpi(wait->row)) {
        tell_event(out, diagnosis, wait);
        fputs("; ", out);
        tell_cause(out, diagnosis, wait, within);
        return;
    }
    /* A traced coupler's own MPI calls mean nothing to the model's people. */
    bool const is_couplers = hang_wait_is_couplers(wait);
    if (wait->is_enclosed) {
        if (tell_enclosing(out, diagnosis, wait[-1]) && is_couplers &&
            agrees_with_event(diagnosis, wait))
            return;
        fprintf(out, ". The %s waits in ", pak_event_type_name((int)wait[-1].row->type));
    }
    fputs(hang_event(wait->row), out);
    if (!is_couplers)
        fputs(hang_site(hang_site_of(diagnosis->job, wait->pak, wait->row)), out);
    hang_tell_call(out, diagnosis, wait, within);
}
