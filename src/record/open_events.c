#include "record/open_events.h"

#include "base/memory.h"

int pak_open_events_grow(struct pak_open_events *open)
{
    uint32_t const index = PAK_GET(open->slot_count);
    if (index == PAK_MAX_OPEN_EVENTS)
        return PAK_ERR_TOO_MANY_OPEN;
    struct pak_open_event **const chunk = &open->chunks[index / PAK_OPEN_CHUNK];
    if (!*chunk)
        *chunk = pak_allocate_zeroed(PAK_OPEN_CHUNK, sizeof **chunk);
    if (!*chunk)
        return PAK_ERR_NO_MEMORY;

    struct pak_open_event *const slot = pak_open_events_slot(open, index);
    slot->index = index;
    slot->handle = -1;
    slot->next_free = open->free;
    open->free = slot;
    PAK_PUBLISH(open->slot_count, index + 1);
    return 0;
}

void pak_open_events_destroy(struct pak_open_events *open)
{
    for (size_t i = 0; i < PAK_COUNT_OF(open->chunks); i++)
        pak_free(open->chunks[i]);
}

size_t pak_open_events_list(struct pak_open_events *open, struct pak_open_entry *entries)
{
    size_t count = 0;
    uint32_t const slot_count = PAK_ACQUIRE(open->slot_count);
    for (uint32_t index = 0; index < slot_count; index++) {
        struct pak_open_event *const slot = pak_open_events_slot(open, index);
        uint64_t const stamp = PAK_ACQUIRE(slot->stamp);
        if (stamp == 0)
            continue;
        /* Insertion sort: nested events are in order already, and qsort may allocate. */
        size_t place = count++;
        for (; place > 0 && entries[place - 1].stamp > stamp; place--)
            entries[place] = entries[place - 1];
        entries[place] = (struct pak_open_entry){stamp, slot};
    }
    return count;
}
