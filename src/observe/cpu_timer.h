/* Has a busy thread take its own stack, for a look or as a sample.
 *
 * Each thread gets a timer on its own CPU clock, whose signal comes only as the thread returns to
 * its code. So it cuts no system call short. The signal is SIGURG, which profilers do not use and
 * which is ignored by default, so a stray one cannot kill. A timer fires once and our handler sets
 * it again, so a model that takes the signal over gets at most one on each thread.
 *
 * All but the first function are async-signal-safe, and need the lock of threads.h. */
#ifndef PAK_OBSERVE_CPU_TIMER_H
#define PAK_OBSERVE_CPU_TIMER_H

#include "observe/threads.h"

#include <signal.h>

enum { PAK_TIMER_SIGNAL = SIGURG };

void pak_cpu_timers_prepare(void);

/* Our handler is installed while anybody uses it. Beginning returns false, and needs no end, if the
 * model handles the signal. */
bool pak_cpu_timers_begin(void);
void pak_cpu_timers_end(void);

/* Returns whether the handler is still ours, and still suits the model's other handlers. */
bool pak_cpu_timers_are_usable(void);

/* Returns whether the thread would get the signal without harm. */
bool pak_cpu_timer_can_reach(struct pak_observed_thread *thread, struct pak_task const *task);

/* Both return false if there is no timer to be had. Asking ends in thread->request becoming
 * PAK_ANSWERED. Sampling ends by itself if the thread turns out to await signals. */
bool pak_cpu_timer_ask(struct pak_observed_thread *thread);
bool pak_cpu_timer_sample(struct pak_observed_thread *thread, pak_ns_t period);

/* The first leaves an answer that is already under way, and sampling. */
void pak_cpu_timer_withdraw(struct pak_observed_thread *thread);
void pak_cpu_timer_stop(struct pak_observed_thread *thread);

#endif
