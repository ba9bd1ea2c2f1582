/* One thread's finished events. The thread is the only producer, and overwrites the
 * oldest unless its listener makes it wait. There is one consumer at a time, who
 * copies an event and then checks that it was not overwritten meanwhile. */
#ifndef PAK_RECORD_RING_H
#define PAK_RECORD_RING_H

#include "record/event.h"

/* A ring outgrows the first-level cache, so slots are fetched this far ahead. */
enum { PAK_RING_PREFETCH = 4 };

struct pak_ring {
    struct pak_event *next;
    struct pak_event *slots; /* capacity + 1, as one may be half written */
    struct pak_event *slots_end;
    _Atomic uint64_t head; /* events ever pushed */
    uint64_t capacity;
    void *allocation;
};

int pak_ring_init(struct pak_ring *ring, uint64_t capacity);
void pak_ring_destroy(struct pak_ring *ring);

PAK_INLINE struct pak_event *pak_ring_claim(struct pak_ring *ring)
{
    /* A consumer who sees any part of the new event must also see the head before it. */
    atomic_thread_fence(memory_order_release);
    return ring->next;
}

PAK_INLINE void pak_ring_push(struct pak_ring *ring)
{
    struct pak_event *const next = ring->next + 1;
    __builtin_prefetch(next + PAK_RING_PREFETCH, 1);
    ring->next = next == ring->slots_end ? ring->slots : next;
    PAK_PUBLISH(ring->head, PAK_GET(ring->head) + 1);
}

/* Reads the events from `position` up to the head as it was at the start. */
struct pak_ring_cursor {
    struct pak_ring *ring;
    struct pak_event const *slot;
    uint64_t position;
    uint64_t end;
};

struct pak_ring_cursor pak_ring_read_from(struct pak_ring *ring, uint64_t position);
void pak_ring_skip_overwritten(struct pak_ring_cursor *cursor);

/* The position also advances over events that were overwritten. */
PAK_INLINE bool pak_ring_read(struct pak_ring_cursor *cursor, struct pak_event *event)
{
    struct pak_ring *const ring = cursor->ring;
    while (cursor->position < cursor->end) {
        pak_event_copy_racing(event, cursor->slot);
        atomic_thread_fence(memory_order_acquire);
        if (PAK_LIKELY(PAK_GET(ring->head) - cursor->position <= ring->capacity)) {
            cursor->position++;
            cursor->slot = cursor->slot + 1 == ring->slots_end ? ring->slots : cursor->slot + 1;
            return true;
        }
        pak_ring_skip_overwritten(cursor);
    }
    return false;
}

#endif
