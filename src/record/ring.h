/* One thread's finished events. The thread is the only producer, and overwrites the
 * oldest unless its listener makes it wait. There is one consumer at a time, who
 * copies an event and then checks that it was not overwritten meanwhile.
 *
 * The first events may be kept for good. Their slots lie just before the ring's own, so the
 * producer runs through them once without knowing. */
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
    uint64_t kept; /* so many first events are never overwritten */
};

int pak_ring_init(struct pak_ring *ring, uint64_t capacity, uint64_t kept);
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
    PAK_PREFETCH_TO_WRITE(next + PAK_RING_PREFETCH);
    ring->next = next == ring->slots_end ? ring->slots : next;
    PAK_PUBLISH(ring->head, PAK_GET(ring->head) + 1);
}

/* Copies the event at a position below the head. Returns false if it has been overwritten. */
bool pak_ring_copy(struct pak_ring *ring, uint64_t position, struct pak_event *event);

/* Events are copied and checked in batches, to leave the producer's cache line alone. */
enum { PAK_RING_BATCH = 16 };

/* Reads the events from `position` up to the head as it was at the start. */
struct pak_ring_cursor {
    struct pak_ring *ring;
    uint64_t position; /* also advances over events that were overwritten */
    uint64_t end;
    struct pak_event const *next;
    struct pak_event const *batch_end;
    struct pak_event batch[PAK_RING_BATCH];
};

void pak_ring_read_from(struct pak_ring_cursor *cursor, struct pak_ring *ring, uint64_t position);
bool pak_ring_fetch_batch(struct pak_ring_cursor *cursor);

/* The event is valid until the next call. NULL at the end. */
PAK_INLINE struct pak_event const *pak_ring_read(struct pak_ring_cursor *cursor)
{
    if (cursor->next == cursor->batch_end && !pak_ring_fetch_batch(cursor))
        return NULL;
    cursor->position++;
    return cursor->next++;
}

#endif
