#include "output/modes/helper.h"

#include "base/guard.h"
#include "base/log.h"
#include "format/number.h"
#include "output/modes/mode.h"
#include "output/modes/orphan.h"

#include <signal.h>

#define SHORTEST_NAP (100 * PAK_MICROSECOND)

/* What the helper remembers from one round to the next. */
struct schedule {
    pak_ns_t interval;
    pak_ns_t next_check;
    uint64_t progress;
    pak_ns_t idle_since;
    pak_ns_t next_idle_record; /* after idle_since */
    pak_ns_t last_look;
    pak_ns_t nap;
};

static pak_ns_t earlier(pak_ns_t a, pak_ns_t b)
{
    return a < b ? a : b;
}

static unsigned periodic_jobs(struct pak_output *output, struct schedule *schedule, pak_ns_t now)
{
    if (now < schedule->next_check)
        return 0;
    unsigned jobs = PAK_JOB_CHECK_LIMITS;
    uint64_t const progress = pak_recorder_progress(output->writer.plan->recorder);
    if (progress != schedule->progress) {
        schedule->progress = progress;
        schedule->idle_since = now;
        schedule->next_idle_record = schedule->interval;
        jobs |= PAK_JOB_REFRESH;
    } else if (now - schedule->idle_since >= schedule->next_idle_record) {
        while (schedule->next_idle_record <= now - schedule->idle_since)
            schedule->next_idle_record *= 2;
        jobs |= PAK_JOB_REFRESH | PAK_JOB_SYNC;
    }
    /* A little early, so that the files are at most an interval old once written. */
    schedule->next_check = earlier(now + schedule->interval - schedule->interval / 8,
                                   schedule->idle_since + schedule->next_idle_record);
    return jobs;
}

/* At a steady pace no ring must get half full, as its thread would then make a system call. So
 * the helper watches the rings' speed, and comes back when the fastest has gained a third. */
static unsigned ring_jobs(struct pak_output *output, struct schedule *schedule, pak_ns_t now)
{
    pak_ns_t const elapsed = now - schedule->last_look;
    unsigned jobs = 0;
    schedule->last_look = now;
    schedule->nap = earlier(2 * schedule->nap + SHORTEST_NAP, schedule->interval);
    if (!pak_writer_is_active(&output->writer))
        return 0;

    PAK_FOR_EACH_THREAD (thread, output->writer.plan->recorder) {
        uint64_t const head = PAK_ACQUIRE(thread->ring.head);
        uint64_t const arrived = head - thread->progress.seen;
        uint64_t const capacity = thread->ring.capacity;
        thread->progress.seen = head;
        if (head > PAK_GET(thread->progress.consumed) + capacity / 8)
            jobs = PAK_JOB_DRAIN;
        double const third_full = (double)elapsed * (double)capacity / (3.0 * (double)arrived);
        if (arrived > 0 && third_full < (double)schedule->nap)
            schedule->nap = (pak_ns_t)third_full;
    }
    return jobs;
}

static _Noreturn void await_death(void)
{
    for (;;)
        pak_ns_sleep(PAK_SECOND);
}

static void *serve(void *argument)
{
    struct pak_output *const output = argument;
    struct pak_helper *const helper = &output->helper;
    struct pak_guard guard;
    pak_guard_enter(&guard);
    pak_orphan_count_helpers(1);

    pak_ns_t const interval = output->writer.plan->settings.interval;
    pak_ns_t const began = pak_ns_monotonic();
    struct schedule schedule = {interval, began, 0, began, interval, began, SHORTEST_NAP};
    for (bool is_last = false; !is_last;) {
        uint32_t const ticket = atomic_load(&helper->requested);
        is_last = atomic_load(&helper->must_stop);
        pak_ns_t const now = pak_ns_monotonic();
        unsigned jobs = atomic_exchange(&helper->jobs, 0);
        if (!is_last && !(jobs & PAK_JOB_SIGNAL))
            jobs |= periodic_jobs(output, &schedule, now);
        if (jobs &
            PAK_JOB_DRAIN) /* a burst has begun, and the speed since the last look hides it */
            schedule.nap = 0;
        if (output->mode->ring_fills)
            jobs |= ring_jobs(output, &schedule, now);

        while (jobs && !pak_output_perform_here(output, jobs)) {
        }
        atomic_store(&helper->completed, ticket);
        pak_pulse_beat(&output->writer.trace.pulse);
        if (jobs & PAK_JOB_KEEP_LOCK)
            await_death();
        if ((jobs & PAK_JOB_CHECK_LIMITS) && pak_only_helpers_are_left()) {
            helper->exists = false;
            break;
        }

        pak_ns_t const due = output->mode->ring_fills
                                 ? earlier(schedule.next_check, now + schedule.nap)
                                 : schedule.next_check;
        if (!is_last)
            pak_futex_wait(&helper->requested, ticket, due - pak_ns_monotonic());
    }
    pak_guard_leave(&guard);
    pak_orphan_count_helpers(-1);
    return NULL;
}

int pak_helper_start(struct pak_output *output)
{
    sigset_t all;
    sigset_t own;
    sigfillset(&all);
    pak_orphan_watch_caller();
    pthread_sigmask(SIG_SETMASK, &all, &own);
    int const error = pthread_create(&output->helper.thread, NULL, serve, output);
    pthread_sigmask(SIG_SETMASK, &own, NULL);
    output->helper.exists = error == 0;
    if (output->helper.exists)
        pthread_setname_np(output->helper.thread, "pak-helper");
    return error;
}

uint32_t pak_helper_ask(struct pak_helper *helper, unsigned jobs)
{
    atomic_fetch_or(&helper->jobs, jobs);
    uint32_t const ticket = atomic_fetch_add(&helper->requested, 1) + 1;
    pak_futex_wake_all(&helper->requested);
    return ticket;
}

static bool is_stuck_in_sync(struct pak_helper *helper, pak_ns_t patience)
{
    pak_ns_t const now = pak_ns_monotonic();
    pak_ns_t const since = atomic_load(&helper->syncing_since);
    return since != 0 && now - since >= patience;
}

/* False at once if the disk was found stalled, and has not answered since. */
static bool await_beat(struct pak_output *output, uint32_t beat, pak_ns_t patience)
{
    return atomic_load(&output->helper.stalled_at) != (uint64_t)beat + 1 &&
           pak_pulse_await(&output->writer.trace.pulse, beat, patience) &&
           !is_stuck_in_sync(&output->helper, patience);
}

static void note_stall(struct pak_output *output, uint32_t beat)
{
    struct pak_output_plan const *const plan = output->writer.plan;
    if (atomic_exchange(&output->helper.stalled_at, (uint64_t)beat + 1) != 0)
        return;
    char seconds[32];
    *pak_put_uint(seconds, (uint64_t)(pak_time_limit(PAK_LIMIT_STALL) / PAK_SECOND)) = '\0';
    pak_log_texts(plan->place.world_rank,
                  (char const *[]){"writing to ", plan->run.directory, " has stalled for ", seconds,
                                   " s; the run goes on, and rows are "
                                   "dropped and counted until it recovers; check that file "
                                   "system",
                                   NULL});
}

bool pak_helper_await(struct pak_output *output, bool (*is_ready)(struct pak_output *, void *),
                      void *subject)
{
    for (;;) {
        uint32_t const beat = atomic_load(&output->writer.trace.pulse.beats);
        if (is_ready(output, subject))
            return true;
        if (!await_beat(output, beat, pak_time_limit(PAK_LIMIT_STALL))) {
            note_stall(output, beat);
            return false;
        }
    }
}

static bool is_ticket_done(struct pak_output *output, void *ticket)
{
    return (int32_t)(atomic_load(&output->helper.completed) - *(uint32_t *)ticket) >= 0;
}

bool pak_helper_perform(struct pak_output *output, unsigned jobs)
{
    if (!output->helper.exists)
        return pak_output_perform_here(output, jobs);
    uint32_t ticket = pak_helper_ask(&output->helper, jobs);
    if (pak_lock_is_mine(&output->lock)) /* called from a signal handler of the model's */
        return false;
    return pak_helper_await(output, is_ticket_done, &ticket);
}

void pak_helper_perform_in_handler(struct pak_output *output, unsigned jobs, pak_ns_t patience)
{
    uint32_t ticket = pak_helper_ask(&output->helper, jobs);
    if (pak_lock_is_mine(&output->lock)) /* the helper gets its turn when we have returned */
        return;
    uint32_t beat = 0;
    do
        beat = atomic_load(&output->writer.trace.pulse.beats);
    while (!is_ticket_done(output, &ticket) && await_beat(output, beat, patience));
}

bool pak_helper_stop(struct pak_output *output)
{
    struct pak_helper *const helper = &output->helper;
    if (!helper->exists)
        return true;
    bool const is_idle = pak_helper_perform(output, 0);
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
