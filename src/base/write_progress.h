/* A counter that rises whenever writing advances. Whoever waits for a write watches it, and so
 * can wait as long as a slow disk needs, yet give up on a disk that has stalled.
 * All of this is async-signal-safe. */
#ifndef PAK_BASE_WRITE_PROGRESS_H
#define PAK_BASE_WRITE_PROGRESS_H

#include "base/lock.h"

struct pak_write_progress {
    _Atomic uint32_t count;
    atomic_int waiters;
};

/* Counts a step that may be what somebody waits for, and wakes the waiters. */
static inline void pak_write_progress_announce(struct pak_write_progress *progress)
{
    atomic_fetch_add(&progress->count, 1);
    if (atomic_load(&progress->waiters) > 0)
        pak_futex_wake_all(&progress->count);
}

/* Counts a step that only shows the disk to be answering. It wakes nobody: the waiters see it at
 * the end of their slice, and start their time limit anew. */
static inline void pak_write_progress_note(struct pak_write_progress *progress)
{
    atomic_fetch_add(&progress->count, 1);
}

/* A wait is made of slices, so that any time for which the whole process was suspended counts as
 * one slice, and not as a stall. */
#define PAK_WAIT_SLICE (100 * PAK_MILLISECOND)

/* Waits for the count to differ from `seen`. Returns false if it does not within `limit`. */
static inline bool pak_write_progress_await(struct pak_write_progress *progress, uint32_t seen,
                                            pak_ns_t limit)
{
    atomic_fetch_add(&progress->waiters, 1);
    while (limit > 0 && atomic_load(&progress->count) == seen) {
        pak_ns_t const began = pak_ns_monotonic();
        pak_futex_wait(&progress->count, seen, PAK_WAIT_SLICE);
        pak_ns_t const waited = pak_ns_monotonic() - began;
        limit -= waited < PAK_WAIT_SLICE ? waited : PAK_WAIT_SLICE;
    }
    atomic_fetch_sub(&progress->waiters, 1);
    return atomic_load(&progress->count) != seen;
}

#endif
