#include "analysis/hang/alike.h"
#include "analysis/hang/reason.h"
#include "util/terminal.h"
#include "util/text.h"

#include <inttypes.h>
#include <stdlib.h>

enum { COMPONENTS_NAMED = 3 };

static bool has_failed_write(struct hang_rank const *rank)
{
    return rank->main->comments.status.write_error > 0;
}

static bool writes_only_at_end(struct hang_rank const *rank)
{
    return rank->fate == HANG_UNKNOWN && !has_failed_write(rank) &&
           pak_has_mode(rank->main, "at_finalize");
}

static bool is_damaged(struct hang_rank const *rank)
{
    return rank->fate == HANG_UNKNOWN && !has_failed_write(rank) && !writes_only_at_end(rank);
}

static bool recorded_no_end(struct hang_rank const *rank)
{
    return rank->fate == HANG_ACTIVE || rank->fate == HANG_VANISHED || writes_only_at_end(rank);
}

static bool exited_early(struct hang_rank const *rank)
{
    return rank->fate == HANG_EXITED && !rank->preloaded;
}

static bool skipped_finalize(struct hang_rank const *rank)
{
    return rank->fate == HANG_EXITED && rank->preloaded;
}

static void note_ranks(FILE *out, struct hang_job const *job,
                       bool (*test)(struct hang_rank const *), char const *before,
                       char const *after)
{
    struct hang_set set = {0};
    for (size_t i = 0; i < job->rank_count; i++)
        if (test(&job->ranks[i]))
            hang_set_add(&set, i);
    if (set.count == 0)
        return;
    fprintf(out, "%s%s%s\n", before, hang_ranks(job, set), after);
    free(set.items);
}

static void note_missing(FILE *out, struct hang_job const *job)
{
    size_t named = 0;
    for (size_t i = 0; i < job->absent.count && named <= COMPONENTS_NAMED; i++) {
        struct pak_missing_group const *const count = &job->absent.components[i];
        if (count->missing == 0)
            continue;
        fputs(named ? ", " : "Missing: no readable files from ", out);
        if (named++ == COMPONENTS_NAMED) {
            fputs("and others", out);
            break;
        }
        fprintf(out, "%" PRId64 " ", count->missing);
        if (count->component)
            fprintf(out, "%s ", hang_name(count->component));
        fputs(hang_by_count((size_t)count->missing, "rank", "ranks"), out);
        if (count->missing_rank_count > 0)
            fprintf(out, " (%s)",
                    hang_world_ranks("", count->missing_ranks, count->missing_rank_count, false));
    }
    if (named > 0)
        fputs(job->absent.untraced > 0 ? "; perhaps not started with pak run.\n" : ".\n", out);
}

static void note_unknown_ranks(FILE *out, struct hang_job const *job)
{
    note_missing(out, job);
    if (job->absent.left_out > 0)
        fprintf(out, "%" PRId64 " %s unknown: YAC_PAK_TRACE_STRIDE leaves %s out.\n",
                job->absent.left_out,
                hang_by_count((size_t)job->absent.left_out, "rank is", "ranks are"),
                hang_by_count((size_t)job->absent.left_out, "it", "them"));
    note_ranks(out, job, writes_only_at_end, "The files of ",
               " are out of date, as at_finalize writes only at the end. "
               "Run with YAC_PAK_TRACE_WRITE_MODE=live (or instant).");
    note_ranks(out, job, has_failed_write, "A write failed on ",
               ", whose files have not been kept up since; check the disk and the quota.");
    note_ranks(out, job, is_damaged, "The open events of ", " are unknown: the files are damaged.");
}

/* The launcher kills the rest when one rank dies, so ranks that ended differently may be why. */
static void note_odd_ends(FILE *out, struct hang_diagnosis const *diagnosis)
{
    struct hang_job const *const job = diagnosis->job;
    if (job->liveness != HANG_ENDED || (diagnosis->verdict != HANG_VERDICT_INTERRUPTED &&
                                        diagnosis->verdict != HANG_VERDICT_STALLED))
        return;
    if (2 * hang_count_ranks(job, recorded_no_end) < job->rank_count)
        note_ranks(out, job, recorded_no_end, "Unlike the others, ",
                   " recorded no end. SIGKILL (as from the out-of-memory killer), MPI_Abort, "
                   "a fatal MPI error and the loss of a node look like that.");
    note_ranks(out, job, exited_early, "The launcher may have ended the job because ",
               " exited without pak_delete.");
    note_ranks(out, job, skipped_finalize, "The launcher may have ended the job because ",
               " exited without MPI_Finalize.");
}

static void note_matching(FILE *out, struct hang_diagnosis const *diagnosis)
{
    bool lacks_peer = false;
    bool is_ambiguous = false;
    bool lacks_history = diagnosis->verdict == HANG_VERDICT_BLOCKED &&
                         diagnosis->job->liveness != HANG_ENDED && diagnosis->limits.after < 0;
    for (size_t i = 0; i < diagnosis->waits.count; i++) {
        struct hang_wait const *const wait = &diagnosis->waits.items[i];
        lacks_peer |= wait->cause.kind == HANG_NO_PEER && !wait->cause.component;
        is_ambiguous |= wait->cause.is_ambiguous;
        if (hang_wait_is_within(wait, diagnosis->involved) && wait->longest > 0)
            lacks_history = false;
    }
    if (lacks_peer)
        fputs("If the field has another name at its other end, or was never exchanged, "
              "pak_declare_coupling says whom the wait is for.\n",
              out);
    else if (is_ambiguous)
        fputs("Several components use an awaited field's name; pak_declare_coupling says which "
              "one is meant.\n",
              out);
    if (lacks_history)
        fputs("No such wait has finished yet to compare with. If the start is just slow, "
              "give --after SECONDS.\n",
              out);
}

static char const *why_frames_lack_lines(struct hang_groups const *groups)
{
    struct hang_thread const *const lead =
        groups->count ? hang_lead_thread(&groups->items->members->threads) : NULL;
    return lead && lead->own < lead->stack.count ? lead->stack.frames[lead->own].place->why : "";
}

static void note_stacks(FILE *out, struct hang_groups const *groups)
{
    char const *lacks = "";
    int64_t omitted = 0;
    for (size_t i = 0; i < groups->member_count; i++) {
        struct pak_read_look const *const look = groups->members[i].threads.look;
        lacks = look && !lacks[0] ? look->lacks : lacks;
        omitted = look ? pak_max(omitted, look->omitted) : omitted;
    }
    if (lacks[0])
        fprintf(out, "Stacks are missing or cut short: %s.\n", pak_explain_lack(lacks));
    if (omitted > 0)
        fprintf(out, "Up to %" PRId64 " thread%s of a rank found no room among its stacks.\n",
                omitted, pak_plural(omitted));
}

static void note_calls(FILE *out, struct hang_diagnosis const *diagnosis, char const *why_no_line)
{
    struct hang_set threaded = {0};
    bool accuses_polling = false;

    for (size_t i = 0; i < diagnosis->waits.count; i++) {
        struct hang_wait const *const wait = &diagnosis->waits.items[i];
        if (!hang_wait_is_within(wait, diagnosis->held))
            continue;
        if (wait->has_spare_thread && diagnosis->verdict == HANG_VERDICT_STALLED)
            hang_set_add(&threaded, wait->rank);
        accuses_polling |= wait->row->polls > 0 && diagnosis->is_culprit[wait->rank] &&
                           diagnosis->verdict == HANG_VERDICT_DEADLOCK;
        struct pak_location const *const site = hang_site_of(diagnosis->job, wait->pak, wait->row);
        if (site && !why_no_line[0])
            why_no_line = site->why;
    }
    if (threaded.count > 0)
        fprintf(out,
                "Other threads of %s are outside MPI and may yet send, so this is not called a "
                "deadlock.\n",
                hang_ranks(diagnosis->job, threaded));
    free(threaded.items);
    if (accuses_polling)
        fputs("A loop of polls counts as a wait, even if the rank computes between them.\n", out);
    if (why_no_line[0])
        fprintf(out, "No source lines: %s.\n", pak_safe_text(why_no_line, 0));
}

char *hang_notes(struct hang_diagnosis const *diagnosis, struct hang_groups const *groups)
{
    struct pak_text_stream stream;
    FILE *const out = pak_text_begin(&stream);
    note_unknown_ranks(out, diagnosis->job);
    note_odd_ends(out, diagnosis);
    if (diagnosis->verdict != HANG_VERDICT_CRASHED)
        note_matching(out, diagnosis);
    note_calls(out, diagnosis, why_frames_lack_lines(groups));
    note_stacks(out, groups);
    return pak_text_end(&stream);
}
