#include "observe/sampler.h"

#include "observe/cpu_timer.h"
#include "observe/sample_table.h"

#include <sched.h>

static bool has_timers;
static atomic_int rate;
static _Atomic enum pak_stack_lack lack;
static _Atomic pak_ns_t unsampled_cpu_time; /* the process's, before a start or after a stop */
static pak_ns_t stopped_at;

static pak_ns_t process_cpu_time(void)
{
    return pak_ns_read(CLOCK_PROCESS_CPUTIME_ID);
}

static void stop_timers(void)
{
    if (!has_timers)
        return;
    PAK_FOR_EACH_OBSERVED (thread)
        pak_cpu_timer_stop(thread);
    pak_cpu_timers_end();
    has_timers = false;
}

static void sample_if_reachable(struct pak_observed_thread *thread)
{
    struct pak_task task;
    pak_thread_read_task(thread, &task);
    if (!pak_cpu_timer_can_reach(thread, &task) ||
        pak_cpu_timer_sample(thread, PAK_SECOND / PAK_GET(rate)))
        return;
    pak_thread_read_task(thread, &task);
    if (!task.is_gone)
        atomic_store(&lack, PAK_LACKS_TIMER);
}

bool pak_sampler_find_threads(void)
{
    pak_threads_lock(PAK_FOREVER);
    /* A model that only resets all signals has no use for this one, so we take it again. */
    if (!has_timers || !pak_cpu_timers_are_usable()) {
        stop_timers();
        has_timers = pak_cpu_timers_begin();
    }
    if (!has_timers)
        atomic_store(&lack, PAK_LACKS_SIGNAL);
    bool const has_new = has_timers && pak_threads_update().added > 0;
    PAK_FOR_EACH_OBSERVED (thread)
        if (has_timers && atomic_load(&thread->sample_period) == 0 &&
            !PAK_GET(thread->awaits_signals))
            sample_if_reachable(thread);
    pak_threads_unlock();
    return has_new;
}

void pak_sampler_start(int hertz)
{
    cpu_set_t cpus;
    pak_unwinders_provide(1 +
                          (sched_getaffinity(0, sizeof cpus, &cpus) == 0 ? CPU_COUNT(&cpus) : 1));
    pak_cpu_timers_prepare();
    atomic_store(&rate, hertz);
    atomic_store(&lack, pak_unwinders_lack());
    atomic_fetch_add(&unsampled_cpu_time, process_cpu_time() - stopped_at);
    has_timers = false;
    pak_sampler_find_threads();
}

void pak_sampler_stop(void)
{
    pak_threads_lock(PAK_FOREVER);
    stop_timers();
    pak_threads_unlock();
    stopped_at = process_cpu_time();
}

enum pak_stack_lack pak_sampler_lack(void)
{
    return atomic_load(&lack);
}

struct pak_sampling pak_sampler_totals(void)
{
    return (struct pak_sampling){atomic_load(&rate), pak_sample_table_count(),
                                 process_cpu_time() - atomic_load(&unsampled_cpu_time),
                                 pak_sample_table_lost_time(), pak_sampler_lack()};
}
