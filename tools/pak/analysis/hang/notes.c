#include "analysis/hang/alike.h"
#include "analysis/hang/explain_memory.h"
#include "analysis/hang/livelock.h"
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

static bool lacks_open_file(struct hang_rank const *rank)
{
    return is_damaged(rank) && !rank->main->files.open;
}

static bool has_damaged_files(struct hang_rank const *rank)
{
    return is_damaged(rank) && !lacks_open_file(rank);
}

static bool recorded_no_end(struct hang_rank const *rank)
{
    return rank->fate == HANG_ACTIVE || rank->fate == HANG_VANISHED || writes_only_at_end(rank);
}

static bool exited_early(struct hang_rank const *rank)
{
    return rank->fate == HANG_EXITED && !rank->preloaded;
}

static bool has_left(struct hang_rank const *rank)
{
    return rank->fate == HANG_LEFT;
}

static bool has_heartbeat(struct hang_rank const *rank)
{
    return rank->has_heartbeat;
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
    if (hang_standby_delay(job) > 0)
        fprintf(out,
                "A rank that is left out writes when it fails, or by the time it has stood still "
                "for %s, unless it has survived as long a standstill.\n",
                hang_duration(hang_standby_delay(job)));
    note_ranks(out, job, writes_only_at_end, "The files of ",
               " are out of date, as at_finalize writes only at the end. "
               "Run with YAC_PAK_TRACE_WRITE_MODE=flight (or live, or instant).");
    note_ranks(out, job, has_failed_write, "A write failed on ",
               ", whose files have not been kept up since; check the disk and the quota.");
    note_ranks(out, job, lacks_open_file, "The open events of ",
               " are unknown: the open file is missing, as in a copy that is not complete.");
    note_ranks(out, job, has_damaged_files, "The open events of ",
               " are unknown: the files are damaged, or still being copied.");
}

/* The launcher kills the rest when one rank dies, so ranks that ended differently may be why. */
static void note_ends(FILE *out, struct hang_diagnosis const *diagnosis)
{
    struct hang_job const *const job = diagnosis->job;
    bool blames_silent = false;
    bool blames_cut_off = false;
    for (size_t i = 0; diagnosis->verdict == HANG_VERDICT_CRASHED && i < job->rank_count; i++) {
        blames_silent |= diagnosis->is_culprit[i] && recorded_no_end(&job->ranks[i]);
        blames_cut_off |= diagnosis->is_culprit[i] && job->ranks[i].fate == HANG_CUT_OFF;
    }
    if (blames_silent)
        fputs(
            "SIGKILL, as from the out-of-memory killer, and the loss of a node leave no word; see "
            "the host's kernel log and the launcher's output.\n",
            out);
    if (blames_cut_off)
        fputs("MPI may also end a rank like that when it loses a peer or the network.\n", out);
    if (diagnosis->verdict < HANG_VERDICT_PROGRESSING)
        return;
    note_ranks(out, job, has_left, "The job has lost ", ", which exited without MPI_Finalize.");
    if (job->liveness != HANG_ENDED)
        return;
    if (2 * hang_count_ranks(job, recorded_no_end) < job->rank_count)
        note_ranks(out, job, recorded_no_end, "Unlike the others, ",
                   " recorded no end, as when SIGKILL comes before a rank has saved.");
    note_ranks(out, job, exited_early, "The launcher may have ended the job because ",
               " exited without pak_delete.");
}

static void note_threads(FILE *out, struct hang_diagnosis const *diagnosis)
{
    struct hang_job const *const job = diagnosis->job;
    struct hang_set spare = {0};
    for (size_t i = 0; diagnosis->verdict == HANG_VERDICT_STALLED && i < job->rank_count; i++)
        if (diagnosis->spares[i].kind != HANG_NO_SPARE && diagnosis->held[i])
            hang_set_add(&spare, i);
    if (spare.count > 0)
        fprintf(out,
                "Other threads of %s do not wait and may yet act, so this is not called a "
                "deadlock.\n",
                hang_ranks(job, spare));
    free(spare.items);
    if (diagnosis->verdict > HANG_VERDICT_CRASHED && hang_verdict_is_finding(diagnosis->verdict))
        note_ranks(out, job, has_heartbeat, "A thread of ",
                   " keeps recording but does no work, like a heartbeat, and is left out.");
}

static void note_matching(FILE *out, struct hang_diagnosis const *diagnosis)
{
    bool lacks_peer = false;
    bool is_ambiguous = false;
    bool lacks_history = diagnosis->verdict == HANG_VERDICT_BLOCKED &&
                         diagnosis->job->liveness != HANG_ENDED && diagnosis->limits.after < 0 &&
                         !diagnosis->limits.seeks_proof && diagnosis->job->rank_count > 0;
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

static void note_lines(FILE *out, struct hang_diagnosis const *diagnosis, char const *why_no_line)
{
    for (size_t i = 0; !why_no_line[0] && i < diagnosis->waits.count; i++) {
        struct hang_wait const *const wait = &diagnosis->waits.items[i];
        struct pak_location const *const site =
            hang_wait_is_within(wait, diagnosis->held)
                ? hang_site_of(diagnosis->job, wait->pak, wait->row)
                : NULL;
        why_no_line = site ? site->why : "";
    }
    if (why_no_line[0])
        fprintf(out, "No source lines: %s.\n", pak_safe_text(why_no_line, 0));
}

char *hang_notes(struct hang_diagnosis const *diagnosis, struct hang_groups const *groups)
{
    struct pak_text_stream stream;
    FILE *const out = pak_text_begin(&stream);
    note_unknown_ranks(out, diagnosis->job);
    if (diagnosis->job->run->unstarted_ranks > 0)
        fputs("A program without MPI, or that pak cannot trace, looks the same. For an earlier "
              "run, give its directory.\n",
              out);
    note_ends(out, diagnosis);
    if (diagnosis->verdict >= HANG_VERDICT_INTERRUPTED && diagnosis->job->liveness == HANG_ENDED)
        hang_tell_memory(out, diagnosis);
    note_threads(out, diagnosis);
    if (!hang_verdict_is_finding(diagnosis->verdict))
        hang_note_livelock(out, diagnosis->job);
    if (diagnosis->verdict != HANG_VERDICT_CRASHED)
        note_matching(out, diagnosis);
    note_lines(out, diagnosis, why_frames_lack_lines(groups));
    note_stacks(out, groups);
    return pak_text_end(&stream);
}
