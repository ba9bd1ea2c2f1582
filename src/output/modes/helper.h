/* The helper thread of the instant and live modes. It does the jobs that others hand it
 * and the periodic ones. It makes no MPI call and blocks all signals. */
#ifndef PAK_OUTPUT_MODES_HELPER_H
#define PAK_OUTPUT_MODES_HELPER_H

#include "base/nanoseconds.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>

struct pak_output;

struct pak_helper {
    pthread_t thread;
    atomic_bool exists;
    atomic_bool must_stop;

    /* Asking is: add to `jobs`, then draw a ticket. `requested` is also what the helper
     * sleeps on. All tickets up to `completed` are done. */
    atomic_uint jobs;
    _Atomic uint32_t requested;
    _Atomic uint32_t completed;

    /* One more than the pulse's beat when the disk was last found stalled. */
    _Atomic uint64_t stalled_at;

    /* When the sync under way began, or 0. Instant events beat the pulse meanwhile. */
    _Atomic pak_ns_t syncing_since;
};

/* Returns 0 or an errno value. */
int pak_helper_start(struct pak_output *output);

/* False if it does not end, because the disk has stalled. */
bool pak_helper_stop(struct pak_output *output);

/* The rest is async-signal-safe. Asking returns a ticket, and does not wait. */
uint32_t pak_helper_ask(struct pak_helper *helper, unsigned jobs);

/* Waits until is_ready(subject), unless the disk stalls, or has stalled and not recovered. */
bool pak_helper_await(struct pak_output *output, bool (*is_ready)(struct pak_output *, void *),
                      void *subject);

/* Asks, and waits as above. */
bool pak_helper_perform(struct pak_output *output, unsigned jobs);

/* The same with less patience, so giving up is not told as a stall. */
void pak_helper_perform_in_handler(struct pak_output *output, unsigned jobs, pak_ns_t patience);

#endif
