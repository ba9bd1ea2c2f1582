#include "record/ring.h"

#include "base/memory.h"

int pak_ring_init(struct pak_ring *ring, uint64_t capacity, uint64_t kept)
{
    /* A large ring's pages stay untouched. The spare slots are for prefetching. */
    ring->next =
        pak_allocate_lines((kept + capacity + 1 + PAK_RING_BATCH) * sizeof(struct pak_event));
    if (!ring->next)
        return PAK_ERR_NO_MEMORY;
    ring->slots = ring->next + kept;
    ring->slots_end = ring->slots + capacity + 1;
    ring->capacity = capacity;
    ring->kept = kept;
    atomic_init(&ring->head, 0);
    return 0;
}

void pak_ring_destroy(struct pak_ring *ring)
{
    if (ring->slots)
        pak_free(ring->slots - ring->kept);
}

static struct pak_event const *slot_at(struct pak_ring const *ring, uint64_t position)
{
    return position < ring->kept ? ring->slots - (ring->kept - position)
                                 : ring->slots + (position - ring->kept) % (ring->capacity + 1);
}

/* After a copy from `position`, returns the first position from there on that is still whole. */
static uint64_t first_intact(struct pak_ring *ring, uint64_t position)
{
    atomic_thread_fence(memory_order_acquire);
    uint64_t const head = PAK_ACQUIRE(ring->head);
    return position < ring->kept || head - position <= ring->capacity ? position
                                                                      : head - ring->capacity;
}

bool pak_ring_copy(struct pak_ring *ring, uint64_t position, struct pak_event *event)
{
    pak_event_copy_racing(event, slot_at(ring, position));
    return first_intact(ring, position) == position;
}

void pak_ring_read_from(struct pak_ring_cursor *cursor, struct pak_ring *ring, uint64_t position)
{
    cursor->ring = ring;
    cursor->position = position;
    cursor->end = PAK_ACQUIRE(ring->head);
    cursor->next = cursor->batch_end = cursor->batch;
}

bool pak_ring_fetch_batch(struct pak_ring_cursor *cursor)
{
    struct pak_ring *const ring = cursor->ring;
    while (cursor->position < cursor->end) {
        struct pak_event const *const first = slot_at(ring, cursor->position);
        struct pak_event const *const end = first < ring->slots ? ring->slots : ring->slots_end;
        uint64_t count = cursor->end - cursor->position;
        count = count < PAK_RING_BATCH ? count : PAK_RING_BATCH;
        count = first + count < end ? count : (uint64_t)(end - first);
        for (uint64_t i = 0; i < count; i++) {
            pak_event_copy_racing(&cursor->batch[i], &first[i]);
            __builtin_prefetch(&first[i + PAK_RING_BATCH]);
            __builtin_prefetch(&first[i + PAK_RING_BATCH].date);
        }

        uint64_t const intact = first_intact(ring, cursor->position);
        if (intact == cursor->position) {
            cursor->next = cursor->batch;
            cursor->batch_end = cursor->batch + count;
            return true;
        }
        cursor->position = intact < cursor->end ? intact : cursor->end;
    }
    return false;
}
