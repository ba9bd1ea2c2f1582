#include "analysis/hang/sample.h"

#include "analysis/hang/liveness.h"
#include "model/open.h"

#include <stdlib.h>

#define SHORTEST_PAUSE (200 * PAK_MILLISECOND)

/* Sampling gives up after this long, since the user is waiting for an answer. */
#define LONGEST_LOOK (5 * PAK_SECOND)

/* By how much the job's wall clock may lag behind ours. */
#define CLOCK_LAG (60 * PAK_SECOND)

static bool read_once(struct hang_job *job, struct pak_run *run)
{
    if (!hang_job_read(job, run))
        return false;
    hang_find_processes(job);
    return true;
}

bool hang_sample_again(struct hang_job *job, struct pak_run *run, bool *has_written)
{
    size_t count = 0;
    struct hang_rank_progress *const earlier = hang_reduce_to_progress(job, &count);
    pak_run_refresh(run);
    bool const is_read = read_once(job, run);
    *has_written = is_read && hang_compare_samples(job, earlier, count);
    free(earlier);
    return is_read;
}

/* The pause is long enough for every busy rank to write. */
static pak_ns_t pause_for(struct hang_job const *job)
{
    pak_ns_t interval = 0;
    for (size_t i = 0; i < job->rank_count; i++)
        interval = pak_max(interval, hang_pak_interval(job->ranks[i].main));
    return pak_min(pak_max(interval + interval / 4, SHORTEST_PAUSE), LONGEST_LOOK);
}

static bool deserves_second_look(struct hang_job const *job)
{
    pak_ns_t const due = hang_last_due(job);
    if (due < 0)
        return false;
    /* The job may have ended after its files were read, or they may not name their container. */
    if (hang_has_surely_ended(job))
        return job->read_at - job->updated < pause_for(job);
    return hang_has_process(job, HANG_PRESENT) ||
           job->read_at <= due + (hang_has_fate(job, HANG_ACTIVE) ? CLOCK_LAG : 0);
}

/* A job on other hosts can be judged only by a write, or by the lack of one that is due. */
static bool is_record_due_soon(struct hang_job const *job, pak_ns_t give_up_at)
{
    pak_ns_t const due = hang_last_due(job);
    return !hang_has_process(job, HANG_PRESENT) && hang_has_process(job, HANG_UNSEEN) &&
           job->read_at <= due && due <= give_up_at;
}

bool hang_sample(struct hang_job *job, struct pak_run *run)
{
    if (!read_once(job, run))
        return false;
    pak_ns_t const give_up_at = job->read_at + LONGEST_LOOK;
    bool has_written = false;
    for (bool again = deserves_second_look(job); again;) {
        pak_ns_sleep(pause_for(job));
        if (!hang_sample_again(job, run, &has_written))
            return false;
        again = !has_written && is_record_due_soon(job, give_up_at);
    }
    hang_judge_liveness(job, has_written ? 0 : -1);
    return true;
}
