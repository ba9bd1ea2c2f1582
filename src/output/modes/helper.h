/* The helper thread, which does the jobs on a rank's files: those that other threads ask for, and
 * the periodic ones. It makes no MPI call and blocks all signals. Where it takes no jobs,
 * pak_helper_perform does the jobs on the calling thread. */
#ifndef PAK_OUTPUT_MODES_HELPER_H
#define PAK_OUTPUT_MODES_HELPER_H

#include "output/files/rank_files.h"

#include <pthread.h>

/* Each includes those before it. */
enum pak_helper_duty {
    PAK_HELPER_MEASURES,     /* extends the history, and touches no file */
    PAK_HELPER_WRITES,       /* takes jobs, and keeps the files up */
    PAK_HELPER_EMPTIES_RINGS /* writes rows before the rings fill up */
};

struct pak_helper {
    struct pak_rank_files *files;
    enum pak_helper_duty duty;
    pthread_t thread;
    atomic_bool is_running;
    atomic_bool takes_jobs;
    atomic_bool must_stop;

    /* A thread that asks first adds to `jobs`, and then draws a ticket from `requested`, which is
     * also what the helper sleeps on. All tickets up to `completed` are done. */
    atomic_uint jobs;
    _Atomic uint32_t requested;
    _Atomic uint32_t completed;

    /* One more than the count of write progress when the disk was last found stalled, or 0. */
    _Atomic uint64_t stalled_at;
};

/* `helper` must be all zero. This starts no thread. */
void pak_helper_init(struct pak_helper *helper, struct pak_rank_files *files);

/* Returns 0 or an errno value. */
int pak_helper_start(struct pak_helper *helper, enum pak_helper_duty duty);

/* Returns false if the thread does not end, because the disk has stalled. */
bool pak_helper_stop(struct pak_helper *helper);

/* The rest is async-signal-safe. Asking returns a ticket, and does not wait. */
uint32_t pak_helper_ask(struct pak_helper *helper, unsigned jobs);

/* Waits until is_ready returns true. Gives up, logs that and returns false if the disk stalls, or
 * has stalled and not recovered. */
bool pak_helper_await(struct pak_helper *helper, bool (*is_ready)(struct pak_helper *, void *),
                      void *subject);

/* Asks for the jobs, and waits for them in the same way. */
bool pak_helper_perform(struct pak_helper *helper, unsigned jobs);

/* Does the same with a signal handler's shorter time limit, so giving up is not logged as a
 * stall. The thread must take jobs. */
void pak_helper_perform_in_handler(struct pak_helper *helper, unsigned jobs);

#endif
