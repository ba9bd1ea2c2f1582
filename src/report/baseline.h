/* Where a rank's figures stood at the last pak_reset. The recorder's own sums go on, as the files
 * need them whole, and reports and queries take these off. */
#ifndef PAK_REPORT_BASELINE_H
#define PAK_REPORT_BASELINE_H

#include "base/lock.h"
#include "record/recorder.h"
#include "report/profile.h"

struct pak_thread_baseline {
    struct pak_thread_baseline *next;
    struct pak_thread *thread;
    int count;
    struct pak_timer_sample nodes[]; /* by index */
};

/* All zero is the start of the run. */
struct pak_baseline {
    struct pak_lock lock; /* over the rest */
    pak_ns_t time;
    struct pak_thread_baseline *threads;
    struct pak_profile mpi; /* the calls of each function */
};

void pak_baseline_destroy(struct pak_baseline *baseline);

/* These two need the lock. The first is false without memory, and has then changed nothing. The
 * second gives NULL for a thread that has come since. */
bool pak_baseline_take_timers(struct pak_baseline *baseline, struct pak_recorder *recorder);
struct pak_thread_baseline const *pak_baseline_of(struct pak_baseline const *baseline,
                                                  struct pak_thread const *thread);

struct pak_timer_figures pak_figures_since(struct pak_thread_baseline const *baseline,
                                           struct pak_thread *thread, struct pak_timer_node *node,
                                           pak_ticks_t now, uint64_t slope);

/* Over all the timer's call paths and threads. A recursion counts once. */
struct pak_timer_figures pak_baseline_sum_timer(struct pak_baseline *baseline,
                                                struct pak_recorder *recorder, int timer,
                                                int *thread_count);

#endif
