#include "output/modes/helper.h"

#include "base/guard.h"
#include "base/log.h"
#include "base/time_limits.h"
#include "format/number.h"
#include "observe/sample_table.h"
#include "observe/task.h"
#include "output/files/looks.h"
#include "output/modes/own_threads.h"

#define SHORTEST_SLEEP (100 * PAK_MICROSECOND)

/* A busy thread answers a look within a tick of running, but may have to wait for a core. */
#define LOOK_PATIENCE (200 * PAK_MILLISECOND)

/* A count of progress that stands still is due for a look after 1, 2, 4... intervals. */
struct standstill {
    uint64_t progress;
    pak_ns_t since;
    pak_ns_t due_after;
};

enum motion { ADVANCES, STANDS_STILL, IS_DUE };

/* What the helper remembers from one round to the next. */
struct schedule {
    pak_ns_t interval;
    pak_ns_t next_check;
    struct standstill of_rank;
    struct standstill of_main_thread;
    pak_ns_t last_ring_check;
    pak_ns_t sleep_time;
    uint64_t sample_count;
};

static pak_ns_t earlier(pak_ns_t a, pak_ns_t b)
{
    return a < b ? a : b;
}

static enum motion follow(struct standstill *standstill, uint64_t progress, pak_ns_t now,
                          pak_ns_t interval)
{
    if (progress != standstill->progress) {
        *standstill = (struct standstill){progress, now, interval};
        return ADVANCES;
    }
    enum motion motion = STANDS_STILL;
    for (; standstill->due_after <= now - standstill->since; standstill->due_after *= 2)
        motion = IS_DUE;
    return motion;
}

static unsigned periodic_jobs(struct pak_writer *writer, struct schedule *schedule, pak_ns_t now)
{
    if (now < schedule->next_check)
        return 0;
    struct pak_recorder *const recorder = writer->plan->recorder;
    enum motion const rank =
        follow(&schedule->of_rank, pak_recorder_progress(recorder), now, schedule->interval);
    enum motion const main_thread = follow(
        &schedule->of_main_thread, pak_recorder_main_progress(recorder), now, schedule->interval);
    unsigned jobs = PAK_JOB_READ_SIZE_LIMIT;
    if (rank != STANDS_STILL)
        jobs |= PAK_JOB_WRITE_EVENTS_AND_TOTALS;
    if (rank == IS_DUE)
        jobs |= PAK_JOB_LOOK | PAK_JOB_SYNC;
    if (rank == ADVANCES && main_thread == IS_DUE)
        jobs |= PAK_JOB_LOOK;
    if (writer->plan->options.sample_rate > 0 &&
        pak_sample_table_count() != schedule->sample_count) {
        schedule->sample_count = pak_sample_table_count();
        jobs |= PAK_JOB_WRITE_EVENTS_AND_TOTALS;
    }
    /* The check comes a little early, so that no file gets older than an interval. */
    schedule->next_check = earlier(now + schedule->interval - schedule->interval / 8,
                                   schedule->of_rank.since + schedule->of_rank.due_after);
    return jobs;
}

/* At a steady pace no ring must get half full, as its thread would then make a system call. So
 * the helper watches the rings' speed, and comes back when the fastest has gained a third. */
static unsigned ring_jobs(struct pak_writer *writer, struct schedule *schedule, pak_ns_t now)
{
    pak_ns_t const elapsed = now - schedule->last_ring_check;
    unsigned jobs = 0;
    schedule->last_ring_check = now;
    schedule->sleep_time = earlier(2 * schedule->sleep_time + SHORTEST_SLEEP, schedule->interval);
    if (!pak_writer_is_active(writer))
        return 0;

    PAK_FOR_EACH_THREAD (thread, writer->plan->recorder) {
        uint64_t const head = PAK_ACQUIRE(thread->ring.head);
        uint64_t const arrived = head - thread->progress.seen;
        uint64_t const capacity = thread->ring.capacity;
        thread->progress.seen = head;
        if (head > PAK_GET(thread->progress.consumed) + capacity / 8)
            jobs = PAK_JOB_WRITE_ROWS;
        double const third_full = (double)elapsed * (double)capacity / (3.0 * (double)arrived);
        if (arrived > 0 && third_full < (double)schedule->sleep_time)
            schedule->sleep_time = (pak_ns_t)third_full;
    }
    return jobs;
}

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

static void *serve(void *argument)
{
    struct pak_helper *const helper = argument;
    struct pak_rank_files *const files = helper->files;
    struct pak_guard guard;
    pak_guard_enter(&guard);
    pak_count_own_threads(1);

    pak_ns_t const interval = files->writer.plan->options.interval;
    pak_ns_t const began = pak_ns_monotonic();
    struct standstill const at_start = {0, began, interval};
    struct schedule schedule = {interval, began, at_start, at_start, began, SHORTEST_SLEEP, 0};
    for (bool is_last = false; !is_last;) {
        uint32_t const ticket = atomic_load(&helper->requested);
        is_last = atomic_load(&helper->must_stop);
        pak_ns_t const now = pak_ns_monotonic();
        unsigned jobs = atomic_exchange(&helper->jobs, 0);
        if (!is_last && !(jobs & PAK_JOB_SAVE_FOR_SIGNAL))
            jobs |= periodic_jobs(&files->writer, &schedule, now);
        /* A thread that asks for room is in a burst, which the mean speed would understate. */
        if (jobs & PAK_JOB_WRITE_ROWS)
            schedule.sleep_time = 0;
        if (helper->empties_rings)
            jobs |= ring_jobs(&files->writer, &schedule, now);

        if (jobs & PAK_JOB_LOOK)
            look_at_threads(helper, ticket, !(jobs & PAK_JOB_SYNC));
        while (jobs && !pak_rank_files_perform(files, jobs)) {
        }
        atomic_store(&helper->completed, ticket);
        pak_write_progress_announce(pak_rank_files_progress(files));
        if (jobs & PAK_JOB_KEEP_LOCK)
            sleep_until_process_ends();
        if ((jobs & PAK_JOB_READ_SIZE_LIMIT) && pak_only_own_threads_are_left()) {
            helper->exists = false;
            break;
        }

        pak_ns_t const due = helper->empties_rings
                                 ? earlier(schedule.next_check, now + schedule.sleep_time)
                                 : schedule.next_check;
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

int pak_helper_start(struct pak_helper *helper, bool empties_rings)
{
    helper->empties_rings = empties_rings;
    int const error = pak_own_thread_start(&helper->thread, PAK_HELPER_NAME, serve, helper);
    helper->exists = error == 0;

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
    if (!helper->exists)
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
    if (!helper->exists)
        return true;
    bool const is_idle = pak_helper_perform(helper, 0);
    atomic_store(&helper->must_stop, true);
    pak_helper_ask(helper, 0);

    struct timespec const deadline =
        pak_ns_to_timespec(pak_ns_wall() + pak_time_limit(PAK_LIMIT_STALL));
    if (is_idle && pthread_timedjoin_np(helper->thread, NULL, &deadline) == 0) {
        helper->exists = false;
        return true;
    }
    pthread_detach(helper->thread);
    return false;
}
