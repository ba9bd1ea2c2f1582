/* One thread's events in progress. Slots never move, and each is a sequence lock of
 * its own, so other threads and signal handlers can look without stopping the owner. */
#ifndef PAK_RECORD_OPEN_EVENTS_H
#define PAK_RECORD_OPEN_EVENTS_H

#include "record/fields.h"

/* A handle is a slot's index, under the low bits of its event's stamp. */
enum { PAK_HANDLE_INDEX_BITS = 12, PAK_OPEN_CHUNK = 32 };
_Static_assert(1 << PAK_HANDLE_INDEX_BITS == PAK_MAX_OPEN_EVENTS, "a handle names any slot");

struct pak_open_event {
    _Atomic uint64_t stamp; /* 0 while free; else rises with each start */
    struct pak_open_event *next_free;
    union {
        struct pak_field *field; /* where its time is added up, if anywhere */
        uintptr_t request;       /* the handle of a pending message, if it has one */
    };
    int handle; /* -1 unless a caller may stop it by handle */
    uint32_t index;
    struct pak_event event;
};

struct pak_open_events {
    struct pak_open_event *free;
    _Atomic uint64_t started;
    uint32_t depth;
    uint32_t handle_salt; /* keeps other threads' and paks' handles from fitting */
    _Atomic uint32_t slot_count;
    struct pak_open_event *chunks[PAK_MAX_OPEN_EVENTS / PAK_OPEN_CHUNK];
};

/* Puts one more slot on the free list. */
int pak_open_events_grow(struct pak_open_events *open);
void pak_open_events_destroy(struct pak_open_events *open);

PAK_INLINE struct pak_open_event *pak_open_events_slot(struct pak_open_events *open, uint32_t index)
{
    return &open->chunks[index / PAK_OPEN_CHUNK][index % PAK_OPEN_CHUNK];
}

/* Returns the slot to fill next. There must be a free one. */
PAK_INLINE struct pak_open_event *pak_open_events_claim(struct pak_open_events *open)
{
    /* A reader who sees any of the new contents must also see the old stamp gone. */
    atomic_thread_fence(memory_order_release);
    return open->free;
}

PAK_INLINE int pak_open_events_issue_handle(struct pak_open_events *open,
                                            struct pak_open_event *slot)
{
    uint32_t const tag = (uint32_t)PAK_GET(open->started) + open->handle_salt;
    slot->handle = (int)((tag << PAK_HANDLE_INDEX_BITS | slot->index) & INT32_MAX);
    return slot->handle;
}

PAK_INLINE void pak_open_events_publish(struct pak_open_events *open, struct pak_open_event *slot)
{
    uint64_t const stamp = PAK_GET(open->started) + 1;
    open->free = slot->next_free;
    open->depth++;
    PAK_PUBLISH(slot->stamp, stamp);
    PAK_PUBLISH(open->started, stamp);
}

PAK_INLINE void pak_open_events_release(struct pak_open_events *open, struct pak_open_event *slot)
{
    PAK_PUBLISH(slot->stamp, 0);
    slot->handle = -1;
    slot->next_free = open->free;
    open->free = slot;
    open->depth--;
}

/* NULL unless the handle, which must not be -1, is that of an open event. */
PAK_INLINE struct pak_open_event *pak_open_events_find(struct pak_open_events *open, int handle)
{
    uint32_t const index = (uint32_t)handle % PAK_MAX_OPEN_EVENTS;
    if (index >= PAK_GET(open->slot_count))
        return NULL;
    struct pak_open_event *const slot = pak_open_events_slot(open, index);
    return slot->handle == handle ? slot : NULL;
}

/* A reader's note of an event that was open when it looked. */
struct pak_open_entry {
    uint64_t stamp;
    struct pak_open_event *slot;
};

/* Fills up to PAK_MAX_OPEN_EVENTS entries, outermost first, and returns how many. */
size_t pak_open_events_list(struct pak_open_events *open, struct pak_open_entry *entries);

/* False if the event has ended since it was listed. */
static inline bool pak_open_entry_read(struct pak_open_entry const *entry, struct pak_event *event)
{
    pak_event_copy_racing(event, &entry->slot->event);
    atomic_thread_fence(memory_order_acquire);
    return PAK_ACQUIRE(entry->slot->stamp) == entry->stamp;
}

/* False if the slot, which is below `slot_count`, has no open event. */
static inline bool pak_open_events_read(struct pak_open_events *open, uint32_t index,
                                        struct pak_event *event)
{
    struct pak_open_event *const slot = pak_open_events_slot(open, index);
    struct pak_open_entry const entry = {PAK_ACQUIRE(slot->stamp), slot};
    return entry.stamp != 0 && pak_open_entry_read(&entry, event);
}

#endif
