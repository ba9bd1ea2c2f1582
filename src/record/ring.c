#include "record/ring.h"

#include "base/memory.h"

enum { CACHE_LINE = 64 };

int pak_ring_init(struct pak_ring *ring, uint64_t capacity)
{
    /* calloc leaves a large ring's pages untouched. One more slot is for alignment. */
    char *const memory =
        pak_allocate_zeroed(capacity + 2 + PAK_RING_PREFETCH, sizeof(struct pak_event));
    if (!memory)
        return PAK_ERR_NO_MEMORY;
    ring->allocation = memory;
    ring->slots = (void *)(memory + CACHE_LINE - (uintptr_t)memory % CACHE_LINE);
    ring->slots_end = ring->slots + capacity + 1;
    ring->next = ring->slots;
    ring->capacity = capacity;
    atomic_init(&ring->head, 0);
    return 0;
}

void pak_ring_destroy(struct pak_ring *ring)
{
    free(ring->allocation);
}

static void seek(struct pak_ring_cursor *cursor, uint64_t position)
{
    cursor->position = position;
    cursor->slot = cursor->ring->slots + position % (cursor->ring->capacity + 1);
}

struct pak_ring_cursor pak_ring_read_from(struct pak_ring *ring, uint64_t position)
{
    struct pak_ring_cursor cursor = {.ring = ring, .end = PAK_ACQUIRE(ring->head)};
    seek(&cursor, position);
    return cursor;
}

void pak_ring_skip_overwritten(struct pak_ring_cursor *cursor)
{
    uint64_t const oldest = PAK_ACQUIRE(cursor->ring->head) - cursor->ring->capacity;
    seek(cursor, oldest < cursor->end ? oldest : cursor->end);
}
