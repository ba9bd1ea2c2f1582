#include "analysis/hang/watch.h"

#include "analysis/hang/liveness.h"
#include "analysis/hang/pauses.h"
#include "analysis/hang/sample.h"
#include "analysis/hang/verdict.h"
#include "analysis/hang/watch_find.h"
#include "model/open.h"
#include "util/message.h"

#include <stdlib.h>

#define SHORTEST_PERIOD (100 * PAK_MILLISECOND)
#define LONGEST_PERIOD (15 * PAK_SECOND)
#define LONGEST_SEARCH_PERIOD PAK_SECOND

/* Reading takes at most one part in this many of the time, unless the timeout forbids. */
enum { READING_SHARE = 20 };

enum outcome { KEEP_WATCHING, CONCLUDE, GIVE_UP };

/* Times here are on this process's monotonic clock, so other hosts' clocks do not matter. */
struct watch {
    pak_ns_t timeout;
    struct hang_pauses *pauses;
    struct pak_run *run; /* NULL until one is found */
    enum hang_ownership ownership;
    struct hang_job job;
    bool has_job;
    bool had_metadata;
    bool is_confirming;   /* the reading before this one would have ended the watch */
    bool is_alive;        /* we have seen it write, or its processes */
    pak_ns_t written_at;  /* when we last saw it write; negative if never */
    pak_ns_t advanced_at; /* when we last saw it advance, or first saw it */
    pak_ns_t stopped_at;  /* since when it has seemed stuck or finished; else 0 */
    pak_ns_t next_sample;
};

static void drop_run(struct watch *watch)
{
    hang_job_free(&watch->job);
    pak_run_close(watch->run);
    *watch = (struct watch){.timeout = watch->timeout, .pauses = watch->pauses};
}

static void take_run(struct watch *watch, struct pak_run *run, enum hang_ownership ownership)
{
    drop_run(watch);
    watch->run = run;
    watch->ownership = ownership;
    watch->had_metadata = run->parts[0].has_metadata;
    watch->written_at = -1;
    watch->advanced_at = pak_ns_monotonic();
}

static pak_ns_t period_of(struct watch const *watch)
{
    return pak_clamp(watch->timeout / READING_SHARE, SHORTEST_PERIOD, LONGEST_PERIOD);
}

static int64_t progress_of(struct hang_job const *job)
{
    int64_t sum = (int64_t)job->rank_count;
    for (size_t i = 0; i < job->rank_count; i++)
        sum = pak_bounded(sum + job->ranks[i].progress);
    return sum;
}

static bool sample(struct watch *watch)
{
    pak_ns_t const began = pak_ns_monotonic();
    struct hang_job *const job = &watch->job;
    int64_t const progress = progress_of(job);
    bool has_written = false;
    if (!hang_sample_again(job, watch->run, &has_written))
        return false;
    if (watch->has_job && has_written)
        watch->written_at = began;
    if (watch->has_job && progress_of(job) != progress)
        watch->advanced_at = began;
    bool const may_write = watch->written_at >= 0 && !hang_has_surely_ended(job);
    hang_judge_liveness(job, may_write ? began - watch->written_at : -1);
    watch->has_job = true;
    watch->is_alive |= watch->written_at >= 0 || job->liveness == HANG_RUNNING;

    pak_ns_t const cost = pak_ns_monotonic() - began;
    pak_ns_t const affordable = pak_min(READING_SHARE * cost, watch->timeout / 2);
    watch->next_sample = began + cost + pak_max(period_of(watch), affordable);
    return true;
}

/* The culprit may be a left-out rank that has yet to write, even if all the others have finished.
 */
static bool awaits_standby(struct watch *watch, enum hang_verdict verdict, pak_ns_t now)
{
    struct hang_job const *const job = &watch->job;
    bool const is_stuck = hang_verdict_is_finding(verdict) && verdict != HANG_VERDICT_CRASHED &&
                          job->liveness != HANG_ENDED;
    bool const has_stopped = is_stuck || (verdict == HANG_VERDICT_FINISHED && watch->is_alive);
    if (!has_stopped || watch->stopped_at == 0)
        watch->stopped_at = has_stopped ? now : 0;
    pak_ns_t const delay = hang_standby_delay(job);
    /* They allow a quarter more than their longest standstill, which was within the timeout. */
    return has_stopped && delay > 0 &&
           now - watch->stopped_at < delay + 2 * hang_pak_interval(job->ranks[0].main) +
                                         (is_stuck ? watch->timeout / 4 : 0);
}

static enum outcome judge(struct watch *watch)
{
    struct hang_job const *const job = &watch->job;
    pak_ns_t const now = hang_pauses_note(watch->pauses, 0);
    pak_ns_t const timeout = hang_pauses_stretch(watch->pauses, watch->timeout);
    struct hang_diagnosis diagnosis;
    hang_diagnose(&diagnosis, job, (struct hang_limits){.after = timeout, .at_most = timeout});
    enum hang_verdict const verdict = diagnosis.verdict;
    hang_diagnosis_free(&diagnosis);

    if (awaits_standby(watch, verdict, now))
        return KEEP_WATCHING;

    bool const shows_progress = hang_count_ranks(job, hang_rank_is_under_way) > 0;
    /* The ranks of a job that has just begun have yet to create their files. */
    bool const has_ended = hang_has_surely_ended(job) && job->absent.missing == 0;
    if (has_ended || (verdict != HANG_VERDICT_PROGRESSING && verdict != HANG_VERDICT_INTERRUPTED &&
                      (verdict != HANG_VERDICT_STALLED || shows_progress)))
        return CONCLUDE;
    /* The files take a few more intervals to prove that the job stands still. */
    pak_ns_t const proof = shows_progress ? 3 * hang_pak_interval(job->ranks[0].main) : 0;
    if (now - watch->advanced_at < timeout + proof)
        return KEEP_WATCHING;
    if (shows_progress || job->liveness == HANG_ENDED)
        return CONCLUDE;
    /* A finding (status 1) would make the user's script kill a job that may be healthy. */
    pak_message("cannot watch %s: its files are not kept up while it runs. That takes "
                "YAC_PAK_TRACE_WRITE_MODE=flight, live or instant, and room on the disk",
                watch->run->path);
    return GIVE_UP;
}

/* The ranks' files are not of one moment, so their next writes may tell another story. */
static enum outcome confirm(struct watch *watch, enum outcome outcome)
{
    struct hang_job const *const job = &watch->job;
    watch->is_confirming = outcome == CONCLUDE && !watch->is_confirming &&
                           hang_count_ranks(job, hang_rank_has_closed) < job->rank_count;
    if (!watch->is_confirming)
        return outcome;
    watch->next_sample =
        pak_ns_monotonic() + pak_min(hang_pak_interval(job->ranks[0].main) * 5 / 4, watch->timeout);
    return KEEP_WATCHING;
}

static enum outcome step(struct watch *watch)
{
    if (!sample(watch)) {
        if (watch->ownership == HANG_RUN_IS_OURS) {
            pak_run_print_problems(watch->run);
            return GIVE_UP;
        }
        drop_run(watch);
        return KEEP_WATCHING;
    }
    bool const is_deleted = watch->had_metadata && !watch->run->parts[0].has_metadata;
    watch->had_metadata |= watch->run->parts[0].has_metadata;
    bool const is_ours = watch->ownership == HANG_RUN_IS_OURS || watch->is_alive;
    if (is_ours && is_deleted) {
        pak_message("cannot watch %s any longer: it has been deleted", watch->run->path);
        return GIVE_UP;
    }
    if (is_ours)
        return confirm(watch, judge(watch));
    /* An earlier job's run is not worth reading again and again. */
    struct hang_job const *const job = &watch->job;
    if (job->liveness == HANG_ENDED && job->read_at - job->updated > watch->timeout)
        watch->next_sample += watch->timeout;
    return KEEP_WATCHING;
}

bool hang_watch(struct hang_job *job, char const *path, pak_ns_t timeout)
{
    struct hang_finder finder = {.path = path ? path : pak_run_default_path()};
    struct hang_pauses pauses = {.awake_at = pak_ns_monotonic()};
    struct watch watch = {.timeout = timeout, .pauses = &pauses};
    pak_ns_t remind_at = pak_ns_monotonic() + timeout;
    enum outcome status = KEEP_WATCHING;
    for (;;) {
        /* A run that was there before gives way to a newer one, even if it is running. */
        bool const is_settled = watch.run && watch.ownership == HANG_RUN_IS_OURS;
        enum hang_ownership ownership = HANG_RUN_IS_OURS;
        struct pak_run *const found = is_settled ? NULL : hang_finder_poll(&finder, &ownership);
        if (found)
            take_run(&watch, found, ownership);
        if (watch.run && pak_ns_monotonic() >= watch.next_sample)
            status = step(&watch);
        if (status != KEEP_WATCHING)
            break;
        if (!is_settled && !found && !watch.is_alive && pak_ns_monotonic() >= remind_at) {
            pak_message("still waiting for a new run in %s; is YAC_PAK_TRACE set?", finder.path);
            remind_at = PAK_FOREVER;
        }
        pak_ns_t const nap = pak_min(period_of(&watch), LONGEST_SEARCH_PERIOD);
        pak_ns_sleep(nap);
        hang_pauses_note(&pauses, nap);
    }
    *job = watch.job;
    job->run = watch.run;
    free(pauses.items);
    free(finder.seen);
    return status == CONCLUDE;
}
