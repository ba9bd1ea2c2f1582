#include "output/files/watchdog.h"

#include "base/compiler.h"
#include "base/time_limits.h"

#include <signal.h>
#include <stdbool.h>

static timer_t timer;
static atomic_bool has_timer;
static atomic_int watched_threads; /* several may fault at once */
static PAK_THREAD_LOCAL bool is_watched;

void pak_watchdog_prepare(void)
{
    struct sigevent kill = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGKILL};
    if (!atomic_load(&has_timer))
        atomic_store(&has_timer, timer_create(CLOCK_MONOTONIC, &kill, &timer) == 0);
}

void pak_watchdog_forget(void)
{
    atomic_store(&has_timer, false);
    atomic_store(&watched_threads, 0);
}

static void set_timer(pak_ns_t time)
{
    if (atomic_load(&has_timer))
        timer_settime(timer, 0, &(struct itimerspec){.it_value = pak_ns_to_timespec(time)}, NULL);
}

void pak_watchdog_start(void)
{
    is_watched = true;
    atomic_fetch_add(&watched_threads, 1);
    set_timer(pak_time_limit(PAK_LIMIT_WATCHDOG));
}

void pak_watchdog_feed(void)
{
    if (is_watched)
        set_timer(pak_time_limit(PAK_LIMIT_WATCHDOG));
}

void pak_watchdog_stop(void)
{
    is_watched = false;
    if (atomic_fetch_sub(&watched_threads, 1) == 1)
        set_timer(0);
}
