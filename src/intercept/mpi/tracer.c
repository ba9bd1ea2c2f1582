#include "intercept/mpi/tracer.h"

#include "base/memory.h"

struct pak_tracer pak_tracer = {.lock = PTHREAD_MUTEX_INITIALIZER};

void pak_tracer_push(struct pak_traced_call const *traced, _Atomic uint64_t *byte_sum,
                     struct pak_event_core const *core, struct pak_mpi_details const *details)
{
    struct pak_thread *const thread = traced->thread;
    uint64_t const bytes = pak_bytes_moved(details);
    PAK_ADD(*byte_sum, bytes);
    bool const is_send = details->role == PAK_ROLE_SEND || details->role == PAK_ROLE_ISEND;
    if (is_send || details->role == PAK_ROLE_RECV || details->role == PAK_ROLE_IRECV)
        pak_count_message(traced, is_send, details, bytes);

    struct pak_event *const event = pak_claim_row(thread);
    event->core = *core;
    event->mpi = *details;
    pak_ring_push(&thread->ring);
}

void pak_call_end(struct pak_traced_call const *traced, struct pak_open_event *slot,
                  struct pak_mpi_details const *details, pak_ticks_t end)
{
    struct pak_event_core core = slot->event.core;
    core.end = end;
    pak_call_count(traced, core.start, end);
    pak_tracer_push(traced, &traced->site->bytes, &core, details);
    pak_open_events_release(&traced->thread->open, slot);
    pak_thread_notify(traced->thread);
}

void *pak_scratch(struct pak_traced_call const *traced, size_t bytes)
{
    struct pak_scratch *const scratch = &traced->totals->scratch;
    if (PAK_UNLIKELY(bytes >= scratch->bytes)) {
        pak_free(scratch->memory);
        scratch->memory = pak_allocate_zeroed(2, bytes + 1);
        scratch->bytes = scratch->memory ? 2 * (bytes + 1) : 0;
    }
    return scratch->memory;
}
