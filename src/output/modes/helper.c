#include "output/modes/helper.h"

#include "base/guard.h"
#include "base/log.h"
#include "base/time_limits.h"
#include "format/number.h"
#include "observe/task.h"
#include "output/files/looks.h"
#include "output/modes/own_threads.h"
#include "output/modes/schedule.h"

/* A busy thread answers a look within a tick of running, but may have to wait for a core. */
#define LOOK_PATIENCE (200 * PAK_MILLISECOND)

/* Whoever asks for a job meanwhile ends the look. */
static void look_at_threads(struct pak_helper *helper, uint32_t ticket, bool others_advance)
{
    struct pak_writer *const writer = &helper->files->writer;
    struct pak_look_request const request = {
        .patience = LOOK_PATIENCE, .bell = &helper->requested, .quiet_bell = ticket};
    /* The other causes hold for all ranks alike, and the files name them. */
    struct pak_look look;
    if (pak_look_for(writer, request, others_advance) && pak_look_read(&look) &&
        look.lacks == PAK_LACKS_SIGNAL)
        pak_log_stack_lack(writer->plan->place.world_rank, look.lacks);
}

static _Noreturn void sleep_until_process_ends(void)
{
    for (;;)
        pak_ns_sleep(PAK_SECOND);
}

static unsigned gather_jobs(struct pak_helper *helper, struct pak_schedule *schedule, pak_ns_t now,
                            bool is_last)
{
    unsigned jobs = atomic_exchange(&helper->jobs, 0);
    if (!is_last && !(jobs & PAK_JOB_SAVE_FOR_SIGNAL))
        jobs |= pak_schedule_periodic_jobs(schedule, now);
    /* A thread that asks for room is in a burst, which the mean speed would understate. */
    if (jobs & PAK_JOB_WRITE_ROWS)
        schedule->ring_pause = 0;
    if (helper->duty == PAK_HELPER_EMPTIES_RINGS)
        jobs |= pak_schedule_ring_jobs(schedule, now);
    return helper->duty == PAK_HELPER_MEASURES ? jobs & PAK_JOB_MEASURE : jobs;
}

static void *serve(void *argument)
{
    struct pak_helper *const helper = argument;
    struct pak_rank_files *const files = helper->files;
    struct pak_guard guard;
    pak_guard_enter(&guard);
    pak_count_own_threads(1);

    struct pak_schedule schedule = pak_schedule_start(&files->writer);
    for (bool is_last = false; !is_last;) {
        uint32_t const ticket = atomic_load(&helper->requested);
        is_last = atomic_load(&helper->must_stop);
        pak_ns_t const now = pak_ns_monotonic();
        unsigned const jobs = gather_jobs(helper, &schedule, now, is_last);
        if ((jobs & PAK_JOB_LOOK) && (jobs & PAK_JOB_FOLLOW_NEED))
            pak_rank_files_perform(files, PAK_JOB_FOLLOW_NEED);
        if (jobs & PAK_JOB_LOOK)
            look_at_threads(helper, ticket, schedule.of_rank.lasted == 0);
        while (jobs && !pak_rank_files_perform(files, jobs)) {
        }
        atomic_store(&helper->completed, ticket);
        if (helper->duty != PAK_HELPER_MEASURES)
            pak_write_progress_announce(pak_rank_files_progress(files));
        if (jobs & PAK_JOB_KEEP_LOCK)
            sleep_until_process_ends();
        if ((jobs & PAK_JOB_MEASURE) && pak_only_own_threads_are_left()) {
            helper->is_running = helper->takes_jobs = false;
            break;
        }

        pak_ns_t due = schedule.next_check;
        pak_ns_t const ring_check = pak_schedule_next_ring_check(&schedule);
        if (helper->duty == PAK_HELPER_EMPTIES_RINGS && ring_check < due)
            due = ring_check;
        if (!is_last)
            pak_futex_wait(&helper->requested, ticket, due - pak_ns_monotonic());
    }
    pak_guard_leave(&guard);
    pak_count_own_threads(-1);
    return NULL;
}

void pak_helper_init(struct pak_helper *helper, struct pak_rank_files *files)
{
    helper->files = files;
}

int pak_helper_start(struct pak_helper *helper, enum pak_helper_duty duty)
{
    helper->duty = duty;
    int const error = pak_own_thread_start(&helper->thread, PAK_HELPER_NAME, serve, helper);
    helper->is_running = error == 0;
    helper->takes_jobs = error == 0 && duty != PAK_HELPER_MEASURES;
    return error;
}

uint32_t pak_helper_ask(struct pak_helper *helper, unsigned jobs)
{
    atomic_fetch_or(&helper->jobs, jobs);
    uint32_t const ticket = atomic_fetch_add(&helper->requested, 1) + 1;
    pak_futex_wake_all(&helper->requested);
    return ticket;
}

static bool is_stuck_in_sync(struct pak_rank_files *files, pak_ns_t limit)
{
    pak_ns_t const now = pak_ns_monotonic();
    pak_ns_t const since = atomic_load(&files->syncing_since);
    return since != 0 && now - since >= limit;
}

/* Returns false at once if the disk was found stalled, and has not answered since. */
static bool await_progress(struct pak_helper *helper, uint32_t seen, pak_ns_t limit)
{
    return atomic_load(&helper->stalled_at) != (uint64_t)seen + 1 &&
           pak_write_progress_await(pak_rank_files_progress(helper->files), seen, limit) &&
           !is_stuck_in_sync(helper->files, limit);
}

static void note_stall(struct pak_helper *helper, uint32_t seen)
{
    static char const advice[] = "the run goes on, and rows are dropped and counted until it "
                                 "recovers; check that file system";
    struct pak_output_plan const *const plan = helper->files->writer.plan;
    if (atomic_exchange(&helper->stalled_at, (uint64_t)seen + 1) != 0)
        return;
    char seconds[32];
    *pak_put_uint(seconds, (uint64_t)(pak_time_limit(PAK_LIMIT_STALL) / PAK_SECOND)) = '\0';
    pak_log_texts(plan->place.world_rank,
                  (char const *[]){"writing to ", plan->directory.path, " has stalled for ",
                                   seconds, " s; ", advice, NULL});
}

bool pak_helper_await(struct pak_helper *helper, bool (*is_ready)(struct pak_helper *, void *),
                      void *subject)
{
    for (;;) {
        uint32_t const seen = atomic_load(&pak_rank_files_progress(helper->files)->count);
        if (is_ready(helper, subject))
            return true;
        if (!await_progress(helper, seen, pak_time_limit(PAK_LIMIT_STALL))) {
            note_stall(helper, seen);
            return false;
        }
    }
}

static bool is_ticket_done(struct pak_helper *helper, void *ticket)
{
    return (int32_t)(atomic_load(&helper->completed) - *(uint32_t *)ticket) >= 0;
}

bool pak_helper_perform(struct pak_helper *helper, unsigned jobs)
{
    if (!helper->takes_jobs)
        return pak_rank_files_perform(helper->files, jobs);
    uint32_t ticket = pak_helper_ask(helper, jobs);
    /* The lock is ours only if a signal handler of the model's has interrupted our write. */
    if (pak_lock_is_mine(&helper->files->lock))
        return false;
    return pak_helper_await(helper, is_ticket_done, &ticket);
}

void pak_helper_perform_in_handler(struct pak_helper *helper, unsigned jobs)
{
    pak_ns_t const limit = pak_time_limit(PAK_LIMIT_STALL_IN_HANDLER);
    uint32_t ticket = pak_helper_ask(helper, jobs);
    /* If we have interrupted a write, the helper gets the lock only after we have returned. */
    if (pak_lock_is_mine(&helper->files->lock))
        return;
    uint32_t seen = 0;
    do
        seen = atomic_load(&pak_rank_files_progress(helper->files)->count);
    while (!is_ticket_done(helper, &ticket) && await_progress(helper, seen, limit));
}

bool pak_helper_stop(struct pak_helper *helper)
{
    if (!helper->is_running)
        return true;
    bool const is_idle = !helper->takes_jobs || pak_helper_perform(helper, 0);
    atomic_store(&helper->must_stop, true);
    pak_helper_ask(helper, 0);

    struct timespec const deadline =
        pak_ns_to_timespec(pak_ns_wall() + pak_time_limit(PAK_LIMIT_STALL));
    if (is_idle && pthread_timedjoin_np(helper->thread, NULL, &deadline) == 0) {
        helper->is_running = helper->takes_jobs = false;
        return true;
    }
    pthread_detach(helper->thread);
    return false;
}
