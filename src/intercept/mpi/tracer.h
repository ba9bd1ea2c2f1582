/* The tracer: the state that all handlers of MPI calls share, a call's context, and the steps by
 * which a handler opens and finishes the call's event. */
#ifndef PAK_INTERCEPT_MPI_TRACER_H
#define PAK_INTERCEPT_MPI_TRACER_H

#include "intercept/mpi/call.h"
#include "intercept/mpi/function.h"
#include "record/recorder.h"

#include <mpi.h>

struct pak_traced_call {
    struct pak_mpi_call *call;
    struct pak_mpi_function const *function;
    struct pak_thread *thread;
    struct pak_mpi_totals *totals;
    struct pak_site_totals *site;
};

struct pak_tracer {
    struct pak *pak;
    struct pak_recorder *recorder;
    struct pak_mpi_record *record;
    bool is_threaded;
    pthread_mutex_t lock; /* over the handles, the record and the communicators' life */
};

extern PAK_HIDDEN struct pak_tracer pak_tracer;

PAK_INLINE void pak_tracer_lock(void)
{
    if (PAK_UNLIKELY(pak_tracer.is_threaded))
        pthread_mutex_lock(&pak_tracer.lock);
}

PAK_INLINE void pak_tracer_unlock(void)
{
    if (PAK_UNLIKELY(pak_tracer.is_threaded))
        pthread_mutex_unlock(&pak_tracer.lock);
}

PAK_INLINE void *pak_argument(struct pak_traced_call const *traced, int position)
{
    return traced->call->arguments[position - 1];
}

PAK_INLINE int pak_int_argument(struct pak_traced_call const *traced, int position)
{
    return (int)(intptr_t)pak_argument(traced, position);
}

PAK_INLINE int64_t pak_count_argument(struct pak_traced_call const *traced, int position)
{
    return traced->call->has_large_counts ? (intptr_t)pak_argument(traced, position)
                                          : pak_int_argument(traced, position);
}

/* MPI's handles are pointers in some MPIs and ints in others. */
#define PAK_AS_HANDLE(type, word)                                                                  \
    ((type)(uintptr_t)(word)) /* NOLINT(performance-no-int-to-ptr)                                 \
                               */
#define PAK_KEY_OF(handle) ((uintptr_t)(handle))

/* Returns details that say no more than where the call was made. */
PAK_INLINE struct pak_mpi_details pak_details_of(struct pak_traced_call const *traced)
{
    struct pak_mpi_details details = pak_no_mpi_details();
    details.site = (uintptr_t)traced->call->site;
    return details;
}

/* Fills in an event that starts at `start`, and gives it the thread's next id. */
PAK_INLINE void pak_describe_event(struct pak_thread *thread, struct pak_event *event, int type,
                                   enum pak_mpi_function_id function,
                                   struct pak_mpi_details const *details, pak_ticks_t start)
{
    struct pak_label const label = {pak_tracer.record->functions[function], thread->empty_name,
                                    thread->empty_name, type, -1};
    pak_thread_describe(thread, &event->core, &label, -1);
    event->core.flags = PAK_EVENT_HAS_MPI;
    event->core.start = start;
    event->mpi = *details;
}

/* Opens the call's event without telling the listener. The thread has a free slot. */
PAK_INLINE struct pak_open_event *pak_call_open(struct pak_traced_call const *traced,
                                                struct pak_mpi_details const *details,
                                                pak_ticks_t start)
{
    struct pak_open_event *const slot = pak_open_events_claim(&traced->thread->open);
    pak_describe_event(traced->thread, &slot->event, PAK_EVENT_TYPE_MPI, traced->call->id, details,
                       start);
    pak_open_events_publish(&traced->thread->open, slot);
    return slot;
}

PAK_INLINE struct pak_open_event *pak_call_begin(struct pak_traced_call const *traced,
                                                 struct pak_mpi_details const *details)
{
    struct pak_open_event *const slot = pak_call_open(traced, details, pak_clock_now());
    pak_thread_notify(traced->thread);
    return slot;
}

PAK_INLINE pak_ticks_t pak_time_after(pak_ticks_t start)
{
    pak_ticks_t const now = pak_clock_now();
    return now > start ? now : start;
}

PAK_INLINE void pak_site_note_duration(struct pak_site_totals *site, pak_ticks_t duration)
{
    if (duration > PAK_GET(site->longest))
        PAK_SET(site->longest, duration);
}

/* Counts the call, and adds the time since the thread's previous one to `gaps`. */
PAK_INLINE void pak_call_count_after(struct pak_traced_call const *traced,
                                     _Atomic pak_ticks_t *gaps, pak_ticks_t start, pak_ticks_t end)
{
    struct pak_site_totals *const site = traced->site;
    pak_ticks_t const last_end = traced->totals->last_end;
    pak_ticks_t const duration = end - start;
    traced->totals->last_end = end;
    if (PAK_LIKELY(start > last_end))
        PAK_ADD(*gaps, start - last_end);
    PAK_ADD(site->calls, 1);
    PAK_ADD(site->ticks, duration);
    PAK_ADD(pak_timer_tree_counting(&traced->thread->timers)->mpi, duration);
    pak_site_note_duration(site, duration);
}

PAK_INLINE void pak_call_count(struct pak_traced_call const *traced, pak_ticks_t start,
                               pak_ticks_t end)
{
    pak_call_count_after(traced, &traced->site->before, start, end);
}

PAK_INLINE uint64_t pak_bytes_moved(struct pak_mpi_details const *details)
{
    return details->bytes > 0 && details->role != PAK_ROLE_PROBE ? (uint64_t)details->bytes : 0;
}

PAK_INLINE void pak_count_message(struct pak_traced_call const *traced, bool is_send,
                                  struct pak_mpi_details const *details, uint64_t bytes)
{
    if (details->peer < 0)
        return;
    struct pak_peer_totals *const peer = pak_mpi_totals_peer(traced->totals, details->peer);
    if (PAK_UNLIKELY(!peer)) {
        PAK_ADD(traced->thread->untotalled, 1);
    } else if (is_send) {
        PAK_ADD(peer->sent, 1);
        PAK_ADD(peer->sent_bytes, bytes);
        PAK_ADD(peer->sent_envelopes, pak_envelope_number(details->comm, details->tag));
        PAK_SET(peer->last_comm, details->comm);
        PAK_SET(peer->last_tag, details->tag);
    } else {
        PAK_ADD(peer->received, 1);
        PAK_ADD(peer->received_bytes, bytes);
        PAK_ADD(peer->received_envelopes, pak_envelope_number(details->comm, details->tag));
    }
}

/* Returns the place of the thread's next row, for pak_ring_push. */
PAK_INLINE struct pak_event *pak_claim_row(struct pak_thread *thread)
{
    if (PAK_UNLIKELY(!pak_thread_ring_has_room(thread)))
        pak_thread_await_room(thread);
    struct pak_event *const event = pak_ring_claim(&thread->ring);
    PAK_PREFETCH_TO_WRITE(&event[PAK_RING_PREFETCH].mpi);
    return event;
}

/* Puts a finished row in the thread's ring, and adds its bytes to that sum. */
void pak_tracer_push(struct pak_traced_call const *traced, _Atomic uint64_t *byte_sum,
                     struct pak_event_core const *core, struct pak_mpi_details const *details);

/* Counts the call and finishes its event, with the details as they turned out. */
void pak_call_end(struct pak_traced_call const *traced, struct pak_open_event *slot,
                  struct pak_mpi_details const *details, pak_ticks_t end);

/* Lends the thread's buffer, of at least this size, until its next call. NULL without memory. */
void *pak_scratch(struct pak_traced_call const *traced, size_t bytes);

#endif
