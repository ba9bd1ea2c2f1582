/* Pending messages: the open events that belong to the process rather than to a thread's stack,
 * such as a request under way, which any thread may complete. */
#ifndef PAK_INTERCEPT_MPI_PENDING_H
#define PAK_INTERCEPT_MPI_PENDING_H

#include "intercept/mpi/tracer.h"

/* Describes a MESSAGE event that starts within the current call. */
static inline void pak_describe_message(struct pak_traced_call const *traced,
                                        struct pak_event *event, enum pak_mpi_function_id function,
                                        struct pak_mpi_details const *details, pak_ticks_t start)
{
    pak_describe_event(traced->thread, event, PAK_EVENT_TYPE_MESSAGE, function, details, start);
    event->core.end = start;
    PAK_ADD(traced->thread->open.started, 1);
}

/* `request` is the key of its handle, or 0. Returns NULL if there is no room. */
static inline struct pak_open_event *pak_pending_open(struct pak_event const *event,
                                                      uintptr_t request)
{
    struct pak_open_events *const pool = &pak_tracer.record->requests;
    struct pak_open_event *slot = NULL;
    pak_tracer_lock();
    if (pool->free || pak_open_events_grow(pool) == 0) {
        slot = pak_open_events_claim(pool);
        slot->event = *event;
        slot->request = request;
        pak_open_events_publish(pool, slot);
    }
    pak_tracer_unlock();
    return slot;
}

static inline void pak_pending_close(struct pak_open_event *pending)
{
    pak_tracer_lock();
    pak_open_events_release(&pak_tracer.record->requests, pending);
    pak_tracer_unlock();
}

#endif
