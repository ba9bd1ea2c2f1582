#include "analysis/hang/explain_mpi.h"

#include "analysis/hang/threads.h"
#include "util/text.h"

#include <inttypes.h>
#include <stdlib.h>

enum { PAIRS_NAMED = 4, CALLS_NAMED = 4 };

static bool have_one_envelope(struct hang_diagnosis const *diagnosis, struct hang_wait const *wait,
                              bool const *within)
{
    struct hang_waits const *const waits = &diagnosis->waits;
    for (size_t i = 0; i < waits->count; i++)
        if (hang_is_told_with(diagnosis->job, wait, &waits->items[i], within) &&
            !hang_envelopes_equal(wait->lead->row, waits->items[i].lead->row))
            return false;
    return true;
}

/* Prints each waiter with its peer: ": rank 0 from 3, 1 from 0, ...". */
static void say_pairs(FILE *out, struct hang_diagnosis const *diagnosis,
                      struct hang_wait const *wait, bool const *within)
{
    size_t named = 0;
    for (size_t i = 0; i < diagnosis->waits.count; i++) {
        struct hang_wait const *const other = &diagnosis->waits.items[i];
        if (!hang_is_told_with(diagnosis->job, wait, other, within))
            continue;
        if (named == PAIRS_NAMED) {
            fputs(" and so on", out);
            return;
        }
        struct pak_row const *const row = other->lead->row;
        fprintf(out, "%s%d %s ", named++ ? ", " : ": rank ",
                diagnosis->job->ranks[other->rank].world_rank, hang_preposition(row));
        if (row->peer >= 0)
            fprintf(out, "%" PRId64, row->peer);
        else
            fputs("any", out);
    }
}

static void say_window_or_file(FILE *out, struct hang_diagnosis const *diagnosis,
                               struct hang_wait const *wait)
{
    struct pak_row const *const row = wait->lead->row;
    if (row->comm >= 0 && pak_row_traits(row)->object != PAK_OBJECT_COMM)
        fprintf(out, " on %s", hang_object(diagnosis->job, wait->pak, row->comm));
}

static void tell_point_to_point(FILE *out, struct hang_diagnosis const *diagnosis,
                                struct hang_wait const *wait, bool const *within)
{
    struct pak_row const *const row = wait->lead->row;
    say_window_or_file(out, diagnosis, wait);
    if (pak_row_sends(row))
        fputs(" to send", out);
    else
        fputs(pak_row_receives(row) ? " for a message" : " to synchronise", out);
    if (have_one_envelope(diagnosis, wait, within))
        fprintf(out, "%s%s", hang_envelope(row), hang_on_comm(diagnosis->job, row));
    else
        say_pairs(out, diagnosis, wait, within);
    if (wait->lead->obstacle == HANG_SLOW_TRANSFER)
        fputs("; the other side is in that transfer too, so it may just be slow", out);
    else if (wait->lead->obstacle == HANG_MESSAGE_IS_SENT)
        fputs("; its send has completed, so MPI or the network has yet to deliver it", out);
    else if (wait->lead->obstacle == HANG_UNSEEN_PEER)
        fputs("; no files show the other side's MPI calls", out);
}

/* Prints the ranks that the wait depends on, and returns how many they are. */
static size_t say_awaited(FILE *out, struct hang_diagnosis const *diagnosis,
                          struct hang_wait const *wait, bool const *within, bool *are_gone)
{
    struct hang_set set = hang_ranks_behind(diagnosis, wait->lead->node, within);
    size_t kept = 0;
    *are_gone = true;
    for (size_t i = 0; i < set.count; i++) {
        if (set.items[i] == wait->rank && set.count > 1)
            continue;
        *are_gone &= diagnosis->job->ranks[set.items[i]].fate == HANG_VANISHED;
        set.items[kept++] = set.items[i];
    }
    set.count = kept;
    fprintf(out, "; %s", hang_ranks(diagnosis->job, set));
    free(set.items);
    return kept;
}

static void tell_collective(FILE *out, struct hang_diagnosis const *diagnosis,
                            struct hang_wait const *wait, bool const *within)
{
    struct pak_row const *const row = wait->lead->row;
    if (row != wait->row)
        fprintf(out, " for %s", hang_event(row));
    fputs(hang_on_comm(diagnosis->job, row), out);
    say_window_or_file(out, diagnosis, wait);
    if (wait->lead->obstacle == HANG_RANKS_NOT_STARTED) {
        fputs(", which cannot end without all ranks", out);
    } else if (wait->lead->obstacle == HANG_LATE_MEMBERS) {
        bool are_gone = false;
        size_t const count = say_awaited(out, diagnosis, wait, within, &are_gone);
        fputs(are_gone ? hang_by_count(count, " is gone", " are gone")
                       : hang_by_count(count, " has not reached that call",
                                       " have not reached that call"),
              out);
    } else if (wait->lead->obstacle == HANG_UNSEEN_PEER) {
        fputs("; all with usable files have entered it, but there are others", out);
    } else if (!pak_row_is_collective(row)) {
        fputs("; every rank has entered it", out);
    } else {
        fputs("; all members have entered it, so it is slow or their arguments do not fit", out);
    }
}

/* What a call between two jobs waits for, once all members that we can see have entered it. */
static char const *outside_cause(struct pak_row const *row)
{
    static struct {
        char const *call;
        char const *cause;
    } const causes[] = {
        {"MPI_Comm_accept", "nobody has called MPI_Comm_connect with its port"},
        {"MPI_Comm_connect", "nobody has answered with MPI_Comm_accept on that port"},
        {"MPI_Comm_disconnect", "it needs the same call from the other side, and all messages "
                                "between the two to be complete"},
        {"MPI_Comm_spawn", "the new processes have not all started and called MPI_Init"},
    };
    for (size_t i = 0; i < PAK_COUNT_OF(causes); i++)
        if (pak_starts_with(row->name.text, causes[i].call))
            return causes[i].cause;
    return NULL;
}

void hang_tell_call(FILE *out, struct hang_diagnosis const *diagnosis, struct hang_wait const *wait,
                    bool const *within)
{
    struct hang_operation const *const lead = wait->lead;
    if (!hang_obstacle_is_known(lead->obstacle) && outside_cause(lead->row)) {
        fprintf(out, "; %s", outside_cause(lead->row));
    } else if (lead->obstacle == HANG_UNTRACKED) {
        say_window_or_file(out, diagnosis, wait);
        fputs(wait->misuse != HANG_NO_MISUSE ? ""
              : wait->row->role == PAK_ROLE_WAIT_UNKNOWN
                  ? "; one of the requests is of a kind that pak does not track"
                  : "; the files do not show for whom",
              out);
    } else if (lead->obstacle == HANG_LOCK_HOLDERS) {
        say_window_or_file(out, diagnosis, wait);
        bool are_gone = false;
        size_t const count = say_awaited(out, diagnosis, wait, within, &are_gone);
        fputs(hang_by_count(count, " holds a lock", " hold locks"), out);
        if (lead->row->peer >= 0)
            fprintf(out, " on rank %" PRId64, lead->row->peer);
    } else if (pak_row_is_collective(lead->row) || hang_wait_is_finalize(wait) ||
               pak_call_is(lead->row, PAK_KIND_INIT)) {
        tell_collective(out, diagnosis, wait, within);
    } else {
        tell_point_to_point(out, diagnosis, wait, within);
    }
    if (wait->operation_count > 1)
        fprintf(out,
                wait->row->role == PAK_ROLE_WAIT_ANY ? "; any of %zu requests would do"
                                                     : "; %zu requests are unfinished",
                wait->operation_count);
}

static void tell_member_calls(FILE *out, struct hang_job const *job,
                              struct hang_member_call const *calls, size_t count)
{
    struct hang_set set = {0};
    struct hang_member_call const *open = NULL;
    for (size_t i = 0; i < count; i++) {
        hang_set_add(&set, calls[i].rank);
        open = open || !calls[i].row ? open : &calls[i];
    }
    fprintf(out, "%s called %s", hang_ranks(job, set), hang_name(calls->name));
    if (calls->root >= 0)
        fprintf(out, " with root %" PRId64, calls->root);
    if (calls->bytes >= 0)
        fprintf(out, " with %" PRId64 " byte%s", calls->bytes, pak_plural(calls->bytes));
    if (open)
        fputs(hang_site(hang_site_of(job, job->ranks[open->rank].preloaded, open->row)), out);
    else
        fputs(" and went on", out);
    fputs(".\n", out);
    free(set.items);
}

void hang_tell_mismatch(FILE *out, struct hang_diagnosis const *diagnosis, char const *opening)
{
    struct hang_mismatch const *const mismatch = &diagnosis->mismatch;
    struct hang_member_call const *const calls = mismatch->calls;
    fprintf(
        out, "%s members of %s disagree on %s (seq %" PRId64 ").\n", opening,
        hang_object(diagnosis->job, diagnosis->job->ranks[calls->rank].preloaded, mismatch->comm),
        calls->bytes >= 0  ? "the size of a collective"
        : calls->root >= 0 ? "the root of a collective"
                           : "which collective to call",
        calls->seq);
    size_t named = 0;
    for (size_t begin = 0, end = 0; begin < mismatch->count; begin = end) {
        while (end < mismatch->count && hang_member_calls_agree(&calls[begin], &calls[end]))
            end++;
        /* The last is the majority, if there is one. */
        if (++named < CALLS_NAMED || end == mismatch->count)
            tell_member_calls(out, diagnosis->job, &calls[begin], end - begin);
    }
    if (named > CALLS_NAMED)
        fprintf(out, "In all there are %zu different calls.\n", named);
}

static char const *misuse_text(struct hang_job const *job, struct hang_wait const *wait)
{
    if (wait->misuse == HANG_TWO_COLLECTIVES)
        return pak_phrase("two threads are in collectives on %s at once; each needs a communicator "
                          "of its own",
                          hang_object(job, wait->pak, wait->row->comm));
    return pak_phrase("%s%s was given a request that %s", hang_event(wait->row),
                      hang_site(hang_site_of(job, wait->pak, wait->row)),
                      wait->misuse == HANG_FREED_REQUEST ? "MPI_Request_free had freed"
                                                         : "two threads have waited for at once");
}

void hang_tell_misuse(FILE *out, struct hang_diagnosis const *diagnosis)
{
    for (int misuse = HANG_FREED_REQUEST; misuse <= HANG_TWO_COLLECTIVES; misuse++) {
        struct hang_set set = {0};
        struct hang_wait const *first = NULL;
        for (size_t i = 0; i < diagnosis->waits.count; i++) {
            struct hang_wait const *const wait = &diagnosis->waits.items[i];
            if ((int)wait->misuse != misuse)
                continue;
            first = first ? first : wait;
            hang_set_add(&set, wait->rank);
        }
        if (first)
            fprintf(out, "Against MPI's rules, on %s %s.\n", hang_ranks(diagnosis->job, set),
                    misuse_text(diagnosis->job, first));
        free(set.items);
    }
}
