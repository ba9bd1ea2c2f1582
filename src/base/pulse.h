/* A sign of life from whoever writes, for those who wait on that work: they can wait for
 * as long as it advances, and give up when it stands still. Async-signal-safe. */
#ifndef PAK_BASE_PULSE_H
#define PAK_BASE_PULSE_H

#include "base/lock.h"

struct pak_pulse {
    _Atomic uint32_t beats;
    atomic_int listeners;
};

static inline void pak_pulse_beat(struct pak_pulse *pulse)
{
    atomic_fetch_add(&pulse->beats, 1);
    if (atomic_load(&pulse->listeners) > 0)
        pak_futex_wake_all(&pulse->beats);
}

/* Renews the listeners' patience, but is no news worth waking them for. */
static inline void pak_pulse_beat_quietly(struct pak_pulse *pulse)
{
    atomic_fetch_add(&pulse->beats, 1);
}

/* Patience is spent in slices, so that time in which the whole process was suspended
 * counts as one slice, not as a stall. */
#define PAK_PATIENCE_SLICE (100 * PAK_MILLISECOND)

/* Waits for a beat after the one numbered `seen`. False if none came within `patience`. */
static inline bool pak_pulse_await(struct pak_pulse *pulse, uint32_t seen, pak_ns_t patience)
{
    atomic_fetch_add(&pulse->listeners, 1);
    while (patience > 0 && atomic_load(&pulse->beats) == seen) {
        pak_ns_t const began = pak_ns_monotonic();
        pak_futex_wait(&pulse->beats, seen, PAK_PATIENCE_SLICE);
        pak_ns_t const waited = pak_ns_monotonic() - began;
        patience -= waited < PAK_PATIENCE_SLICE ? waited : PAK_PATIENCE_SLICE;
    }
    atomic_fetch_sub(&pulse->listeners, 1);
    return atomic_load(&pulse->beats) != seen;
}

#endif
