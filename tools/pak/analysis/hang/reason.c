#include "analysis/hang/reason.h"

#include "analysis/hang/activity.h"
#include "analysis/hang/crashes.h"
#include "analysis/hang/explain_memory.h"
#include "analysis/hang/explain_mpi.h"
#include "analysis/hang/explain_rank.h"
#include "analysis/hang/explain_stack.h"
#include "analysis/hang/explain_wait.h"
#include "util/memory.h"
#include "util/text.h"

#include <stdlib.h>

/* Further ranks appear only in the list of groups. */
enum { RANK_SENTENCES = 2 };

static struct hang_set culprits_of(struct hang_diagnosis const *diagnosis)
{
    struct hang_set set = {0};
    for (size_t i = 0; i < diagnosis->job->rank_count; i++)
        if (diagnosis->is_culprit[i])
            hang_set_add(&set, i);
    return set;
}

static size_t count_queued(struct hang_diagnosis const *diagnosis)
{
    struct hang_set queued = {0};
    for (size_t i = 0; i < diagnosis->waits.count; i++) {
        struct hang_wait const *const wait = &diagnosis->waits.items[i];
        if (hang_wait_is_within(wait, diagnosis->held) && !diagnosis->is_culprit[wait->rank] &&
            hang_cause_names_ranks(&wait->cause))
            hang_set_add(&queued, wait->rank);
    }
    free(queued.items);
    return queued.count;
}

/* By their stacks, the odd one out is the likeliest cause. Else it is the one that stopped first.
 */
static struct hang_member const *most_telling(struct hang_groups const *groups, bool const *is_left,
                                              struct hang_job const *job)
{
    struct hang_member const *first = NULL;
    for (struct hang_group const *group = groups->items; group < groups->items + groups->count;
         group++) {
        for (struct hang_member const *member = group->members;
             member < group->members + group->count; member++) {
            if (!is_left[member->rank - job->ranks])
                continue;
            if (!first || member->rank->last_activity < first->rank->last_activity ||
                (member->rank->last_activity == first->rank->last_activity &&
                 member->rank < first->rank))
                first = member;
        }
        struct hang_thread const *const lead = first ? hang_lead_thread(&first->threads) : NULL;
        if (lead && lead->activity != HANG_ENDING)
            break;
    }
    return first;
}

static char const *lead_key(struct hang_member const *member)
{
    struct hang_thread const *const lead = hang_lead_thread(&member->threads);
    return lead && lead->activity != HANG_IN_TRACED_CALL ? lead->key : NULL;
}

/* Tells of the ranks that are like `first`, and takes them out of those that are left. */
static void tell_alike(FILE *out, struct hang_diagnosis const *diagnosis,
                       struct hang_groups const *groups, struct hang_member const *first,
                       bool *is_left)
{
    struct hang_job const *const job = diagnosis->job;
    struct hang_set alike = {0};
    for (size_t i = 0; i < groups->member_count; i++) {
        struct hang_member const *const member = &groups->members[i];
        size_t const index = (size_t)(member->rank - job->ranks);
        if (is_left[index] && hang_ranks_alike(first->rank, member->rank) &&
            lead_key(first) == lead_key(member)) {
            hang_set_add(&alike, index);
            is_left[index] = false;
        }
    }
    char const *const subject = hang_ranks(job, alike);
    bool const has_crashed = diagnosis->verdict == HANG_VERDICT_CRASHED;
    bool const has_ended =
        has_crashed || (lead_key(first) && first->threads.items->activity == HANG_ENDING);
    if (!has_ended)
        hang_tell_stack(out, subject, alike.count, &first->threads);
    fputs(subject, out);
    hang_tell_whereabouts(out, job, first->rank, alike.count, has_crashed);
    fputs(".\n", out);
    if (has_ended)
        hang_tell_stack(out, subject, alike.count, &first->threads);
    free(alike.items);
}

/* Frees the set. */
static void tell_ranks(FILE *out, struct hang_diagnosis const *diagnosis,
                       struct hang_groups const *groups, struct hang_set set)
{
    struct hang_job const *const job = diagnosis->job;
    bool *const is_left = pak_allocate(job->rank_count, sizeof *is_left);
    for (size_t i = 0; i < set.count; i++)
        is_left[set.items[i]] = true;
    struct hang_member const *first = NULL;
    for (int told = 0; told < RANK_SENTENCES && (first = most_telling(groups, is_left, job));
         told++)
        tell_alike(out, diagnosis, groups, first, is_left);
    free(is_left);
    free(set.items);
}

static void tell_finished(FILE *out, struct hang_diagnosis const *diagnosis)
{
    struct hang_job const *const job = diagnosis->job;
    if (job->rank_count == 1)
        fputs("the one rank", out);
    else
        fprintf(out, "all %zu ranks", job->rank_count);
    bool const has_others = job->absent.left_out > 0 || job->absent.untraced > 0;
    fprintf(out, "%s closed cleanly, after %s.\n", has_others ? " with a trace" : "",
            hang_duration(job->run_time));
}

static bool has_left(struct hang_rank const *rank)
{
    return rank->fate == HANG_LEFT;
}

static void tell_crashed(FILE *out, struct hang_diagnosis const *diagnosis,
                         struct hang_groups const *groups)
{
    struct hang_job const *const job = diagnosis->job;
    char const *const host = hang_silent_host(diagnosis);
    if (host)
        fprintf(out, "all ranks on host %s fell silent, and no others.\n", hang_name(host));
    if (hang_count_ranks(job, has_left) == job->rank_count)
        fputs("no rank called MPI_Finalize, so the job did not close cleanly.\n", out);
    tell_ranks(out, diagnosis, groups, culprits_of(diagnosis));
    hang_tell_memory(out, diagnosis);
    if (diagnosis->mismatch.count > 0)
        hang_tell_mismatch(out, diagnosis, "Before that, the");
}

static void tell_mismatch(FILE *out, struct hang_diagnosis const *diagnosis,
                          struct hang_groups const *groups)
{
    struct hang_job const *const job = diagnosis->job;
    if (diagnosis->mismatch.count > 0)
        hang_tell_mismatch(out, diagnosis, "the");
    else
        fputs("the order of the collectives on a communicator is up to chance.\n", out);
    struct hang_set failed = {0};
    for (size_t i = 0; i < job->rank_count; i++)
        if (job->ranks[i].fate >= HANG_CUT_OFF)
            hang_set_add(&failed, i);
    tell_ranks(out, diagnosis, groups, failed);
}

static void tell_unstarted(FILE *out, struct hang_diagnosis const *diagnosis)
{
    size_t const count = diagnosis->unstarted_count;
    char const *const ranks = hang_world_ranks("", diagnosis->unstarted, count, false);
    if (diagnosis->job->rank_count == 0)
        fprintf(out, "none of %s of the latest launch has reached MPI_Init.\n", ranks);
    else
        fprintf(out, "%s never reached MPI_Init.\n", ranks);
    hang_tell_waits(out, diagnosis, NULL);
}

static void tell_deadlock(FILE *out, struct hang_diagnosis const *diagnosis)
{
    struct hang_set const culprits = culprits_of(diagnosis);
    size_t const queued = count_queued(diagnosis);
    fprintf(out, "%s%s", hang_ranks(diagnosis->job, culprits),
            hang_by_count(culprits.count, " waits for itself", " wait for each other"));
    if (queued > 0)
        fprintf(out, ", and %zu more %s behind", queued,
                hang_by_count(queued, "is queued", "are queued"));
    fputs(".\n", out);
    free(culprits.items);
    hang_tell_waits(out, diagnosis, diagnosis->involved);
    hang_tell_near_misses(out, diagnosis, diagnosis->involved);
}

static void tell_blocked(FILE *out, struct hang_diagnosis const *diagnosis,
                         struct hang_groups const *groups)
{
    struct hang_set const culprits = culprits_of(diagnosis);
    size_t const queued = count_queued(diagnosis);
    fprintf(out, "%s%s", hang_ranks(diagnosis->job, culprits),
            hang_by_count(culprits.count, " holds up ", " hold up "));
    if (queued > 0)
        fprintf(out, "%zu %s.\n", queued, hang_by_count(queued, "other", "others"));
    else
        fputs("the job.\n", out);
    tell_ranks(out, diagnosis, groups, culprits);
    hang_tell_waits(out, diagnosis, diagnosis->involved);
    hang_tell_near_misses(out, diagnosis, diagnosis->involved);
}

static pak_ns_t least_quiet_time(struct hang_job const *job)
{
    pak_ns_t least = PAK_FOREVER;
    for (size_t i = 0; i < job->rank_count; i++)
        if (hang_rank_is_under_way(&job->ranks[i]))
            least = pak_min(least, hang_quiet_time(job, &job->ranks[i]));
    return least;
}

/* Long waits are mentioned even if not stuck, since the user may know better than the threshold. */
static void tell_long_waits(FILE *out, struct hang_diagnosis const *diagnosis)
{
    if (hang_tell_waits(out, diagnosis, NULL) > 0) {
        fputs(diagnosis->job->liveness == HANG_ENDED
                  ? "That is slow, not hung: ranks that could end the wait were advancing.\n"
                  : "That is slow, not hung: ranks that could end the wait are advancing.\n",
              out);
        return;
    }
    struct hang_wait const *longest = NULL;
    for (size_t i = 0; i < diagnosis->waits.count; i++) {
        struct hang_wait const *const wait = &diagnosis->waits.items[i];
        if (!wait->is_stuck && !wait->is_enclosed && wait->lasted >= PAK_SECOND / 2 &&
            (!longest || wait->lasted > longest->lasted))
            longest = wait;
    }
    if (!longest)
        return;
    fprintf(out,
            "The longest open wait, %s, has lasted %s; it counts as stuck after %s (--after).\n",
            hang_event(longest->row), hang_duration(longest->lasted),
            hang_duration(longest->threshold));
}

static void tell_progressing(FILE *out, struct hang_diagnosis const *diagnosis)
{
    struct hang_job const *const job = diagnosis->job;
    fprintf(out, "the job %s running, at an age of %s, and nothing is stuck for good.\n",
            job->liveness == HANG_RUNNING ? "is" : "seems to be", hang_duration(job->horizon));
    tell_long_waits(out, diagnosis);
}

static void tell_interrupted(FILE *out, struct hang_diagnosis const *diagnosis)
{
    struct hang_job const *const job = diagnosis->job;
    struct hang_rank const *first = NULL;
    for (size_t i = 0; i < job->rank_count; i++) {
        struct hang_rank const *const rank = &job->ranks[i];
        if (rank->fate == HANG_KILLED && rank->main->comments.status.signal[0] &&
            (!first || rank->ended < first->ended))
            first = rank;
    }
    fputs("the job was killed ", out);
    if (first)
        fprintf(out, "by %s ", hang_name(first->main->comments.status.signal));
    fprintf(out, "after %s, while it was still advancing.\n", hang_duration(job->run_time));
    tell_long_waits(out, diagnosis);
}

static void tell_stalled(FILE *out, struct hang_diagnosis const *diagnosis,
                         struct hang_groups const *groups)
{
    struct hang_job const *const job = diagnosis->job;
    pak_ns_t const quiet = least_quiet_time(job);
    if (quiet == PAK_FOREVER) {
        bool const has_unknown = job->rank_count == 0 || hang_has_fate(job, HANG_UNKNOWN);
        fputs(has_unknown ? "the files do not show where the job is, or whether it advances.\n"
                          : "the ranks that left files have finished, but others left none.\n",
              out);
        return;
    }

    struct hang_set still = {0};
    bool is_any_busy = false;
    for (size_t i = 0; i < job->rank_count; i++) {
        is_any_busy |= diagnosis->graph.kinds[i] == HANG_FREE;
        if (diagnosis->graph.kinds[i] == HANG_DEAD_END && !hang_rank_has_closed(&job->ranks[i]))
            hang_set_add(&still, i);
    }
    if (is_any_busy)
        fputs("some ranks are stuck while others advance", out);
    else
        fprintf(out, "nothing has advanced for %s", hang_duration(quiet));
    fputs(", and the files do not show who is at fault.\n", out);
    hang_tell_waits(out, diagnosis, diagnosis->held);
    hang_tell_near_misses(out, diagnosis, diagnosis->held);
    tell_ranks(out, diagnosis, groups, still);
}

char *hang_reason(struct hang_diagnosis const *diagnosis, struct hang_groups const *groups)
{
    struct pak_text_stream stream;
    FILE *const out = pak_text_begin(&stream);
    switch (diagnosis->verdict) {
    case HANG_VERDICT_FINISHED:
        tell_finished(out, diagnosis);
        break;
    case HANG_VERDICT_CRASHED:
        tell_crashed(out, diagnosis, groups);
        break;
    case HANG_VERDICT_MISMATCH:
        tell_mismatch(out, diagnosis, groups);
        break;
    case HANG_VERDICT_DEADLOCK:
        tell_deadlock(out, diagnosis);
        break;
    case HANG_VERDICT_BLOCKED:
        if (diagnosis->unstarted_count > 0)
            tell_unstarted(out, diagnosis);
        else
            tell_blocked(out, diagnosis, groups);
        break;
    case HANG_VERDICT_PROGRESSING:
        tell_progressing(out, diagnosis);
        break;
    case HANG_VERDICT_INTERRUPTED:
        tell_interrupted(out, diagnosis);
        break;
    case HANG_VERDICT_STALLED:
        tell_stalled(out, diagnosis, groups);
        break;
    }
    if (hang_verdict_is_finding(diagnosis->verdict))
        hang_tell_misuse(out, diagnosis);
    return pak_text_end(&stream);
}
