#include "record/ring.h"

#include "base/memory.h"

int pak_ring_init(struct pak_ring *ring, uint64_t capacity)
{
    /* A large ring's pages stay untouched. The spare slots are for prefetching. */
    ring->slots = pak_allocate_lines((capacity + 1 + PAK_RING_BATCH) * sizeof(struct pak_event));
    if (!ring->slots)
        return PAK_ERR_NO_MEMORY;
    ring->slots_end = ring->slots + capacity + 1;
    ring->next = ring->slots;
    ring->capacity = capacity;
    atomic_init(&ring->head, 0);
    return 0;
}

void pak_ring_destroy(struct pak_ring *ring)
{
    pak_free(ring->slots);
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
        struct pak_event const *const first = ring->slots + cursor->position % (ring->capacity + 1);
        uint64_t count = cursor->end - cursor->position;
        count = count < PAK_RING_BATCH ? count : PAK_RING_BATCH;
        count = first + count < ring->slots_end ? count : (uint64_t)(ring->slots_end - first);
        for (uint64_t i = 0; i < count; i++) {
            pak_event_copy_racing(&cursor->batch[i], &first[i]);
            __builtin_prefetch(&first[i + PAK_RING_BATCH]);
            __builtin_prefetch(&first[i + PAK_RING_BATCH].date);
        }
        atomic_thread_fence(memory_order_acquire);

        uint64_t const head = PAK_ACQUIRE(ring->head);
        if (head - cursor->position <= ring->capacity) {
            cursor->next = cursor->batch;
            cursor->batch_end = cursor->batch + count;
            return true;
        }
        uint64_t const oldest = head - ring->capacity;
        cursor->position = oldest < cursor->end ? oldest : cursor->end;
    }
    return false;
}
