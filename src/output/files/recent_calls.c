#include "output/files/recent_calls.h"

#include "output/files/call_kinds.h"

struct reading {
    struct pak_recorder *recorder;
    int32_t thread;
    int world_rank;
    bool has_coupler;
};

struct pak_awaited pak_awaited_join(struct pak_awaited a, struct pak_awaited b)
{
    if (a.kind == PAK_AWAITED_NOTHING || b.kind == PAK_AWAITED_ANY_OF_COMM)
        return b;
    if (a.kind == PAK_AWAITED_RANKS && b.kind == PAK_AWAITED_RANKS) {
        a.lowest = b.lowest < a.lowest ? b.lowest : a.lowest;
        a.highest = b.highest > a.highest ? b.highest : a.highest;
    }
    return a;
}

/* A collective's other members wait for its root, if it has one, and the root for them all. */
static struct pak_awaited awaited_by_operation(struct pak_mpi_details const *mpi, int world_rank)
{
    bool const is_collective =
        mpi->role == PAK_ROLE_COLLECTIVE || mpi->role == PAK_ROLE_ICOLLECTIVE;
    if (mpi->role == PAK_ROLE_NONE)
        return (struct pak_awaited){0};
    if (mpi->peer >= 0 && !(is_collective && mpi->peer == world_rank))
        return (struct pak_awaited){
            .lowest = mpi->peer, .highest = mpi->peer, .kind = PAK_AWAITED_RANKS};
    if (is_collective && mpi->comm >= 0)
        return (struct pak_awaited){.comm = mpi->comm, .kind = PAK_AWAITED_COMM};
    if (mpi->peer == PAK_WILDCARD && mpi->comm >= 0)
        return (struct pak_awaited){.comm = mpi->comm, .kind = PAK_AWAITED_ANY_OF_COMM};
    return (struct pak_awaited){0};
}

static bool can_wait(struct pak_event const *event, struct reading const *reading)
{
    return event->core.flags & PAK_EVENT_HAS_MPI ||
           (pak_event_type_waits(event->core.type) &&
            (!reading->has_coupler || pak_action_moves_data(event->core.action)));
}

static bool is_request(struct pak_event const *event)
{
    int const role = event->mpi.role;
    return event->core.flags & PAK_EVENT_HAS_MPI &&
           (event->core.type == PAK_EVENT_TYPE_MESSAGE || role == PAK_ROLE_ISEND ||
            role == PAK_ROLE_IRECV || role == PAK_ROLE_ICOLLECTIVE);
}

static void describe(struct pak_recent_call *call, struct pak_event const *event, pak_ticks_t end,
                     struct reading const *reading)
{
    struct pak_event_core const *const core = &event->core;
    struct pak_awaited const kind = pak_call_kind_key(core->type, core->name, core->put_idx);
    *call = (struct pak_recent_call){.start = pak_event_time(event, core->start),
                                     .end = pak_event_time(event, end),
                                     .kind = kind,
                                     .on = kind,
                                     .id = core->id,
                                     .is_reported_late = core->flags & PAK_EVENT_IN_NS};
    if (!(core->flags & PAK_EVENT_HAS_MPI))
        return;
    call->on = awaited_by_operation(&event->mpi, reading->world_rank);
    call->polls = event->mpi.polls < 2 ? (uint8_t)event->mpi.polls : 2;
    call->is_request = is_request(event);
    if (call->is_request && event->mpi.awaited_by == reading->thread && event->mpi.later)
        call->completed = pak_clock_to_ns(event->mpi.later);
}

static void add_pending_requests(struct pak_recent_call *call, bool needs_only_one,
                                 struct reading const *reading)
{
    struct pak_open_events *const requests = &reading->recorder->mpi->requests;
    struct pak_event event;
    for (uint32_t i = 0; i < PAK_ACQUIRE(requests->slot_count); i++)
        if (pak_open_events_read(requests, i, &event) && event.mpi.awaited_by == reading->thread)
            call->on =
                pak_awaited_join(call->on, awaited_by_operation(&event.mpi, reading->world_rank));
    if (needs_only_one && call->on.kind == PAK_AWAITED_RANKS && call->on.lowest < call->on.highest)
        call->on.kind = PAK_AWAITED_ANY_OF_RANKS;
}

static void read_open(struct pak_recent_calls *calls, struct pak_open_events *open, pak_ticks_t now,
                      struct reading const *reading)
{
    calls->open_count = 0;
    struct pak_event event;
    for (uint32_t i = 0; i < PAK_ACQUIRE(open->slot_count); i++) {
        if (calls->open_count == PAK_RECENT_OPEN || !pak_open_events_read(open, i, &event) ||
            !can_wait(&event, reading) || event.core.flags & PAK_EVENT_IN_NS ||
            event.core.start >= now)
            continue;
        bool const is_mpi = event.core.flags & PAK_EVENT_HAS_MPI;
        struct pak_recent_call call;
        /* A loop of polls may have been left long ago. */
        describe(&call, &event, is_mpi && event.mpi.polls > 0 ? event.mpi.later : now, reading);
        call.is_open = true;
        call.open_ticks = now - event.core.start;
        if (is_mpi)
            add_pending_requests(&call, event.mpi.role == PAK_ROLE_WAIT_ANY, reading);
        size_t place = calls->open_count++;
        for (; place > 0 && calls->open[place - 1].id > call.id; place--)
            calls->open[place] = calls->open[place - 1];
        calls->open[place] = call;
    }
}

static void read_finished(struct pak_recent_calls *calls, struct pak_thread *thread,
                          struct reading const *reading)
{
    uint64_t expected = thread->waits.position;
    uint64_t const head = PAK_ACQUIRE(thread->ring.head);
    struct pak_ring_cursor cursor;
    pak_ring_read_from(&cursor, &thread->ring,
                       head - expected > PAK_RECENT_FINISHED ? head - PAK_RECENT_FINISHED
                                                             : expected);
    cursor.end = thread->waits.position = head;
    calls->finished_count = 0;
    calls->seen_from = INT64_MIN;
    /* The first call after a gap may have lost its requests, so what is seen starts at its end. */
    bool is_after_gap = false;
    for (struct pak_event const *event; (event = pak_ring_read(&cursor));) {
        is_after_gap |= cursor.position != expected + 1;
        expected = cursor.position;
        if (is_after_gap) {
            calls->finished_count = 0;
            calls->seen_from = pak_event_time(event, event->core.end);
            is_after_gap = is_request(event);
        } else if (can_wait(event, reading)) {
            describe(&calls->finished[calls->finished_count++], event, event->core.end, reading);
        }
    }
    if (is_after_gap || expected != head)
        calls->seen_from = calls->now;
}

/* An event that ends meanwhile is then in both lists, and never in neither. */
void pak_recent_calls_read(struct pak_recent_calls *calls, struct pak_recorder *recorder,
                           struct pak_thread *thread, int world_rank)
{
    struct reading const reading = {recorder, (int32_t)PAK_GET(thread->number), world_rank,
                                    PAK_GET(recorder->coupler) != NULL};
    pak_ticks_t const now = pak_clock_now();
    calls->now = pak_clock_to_ns(now);
    read_open(calls, &thread->open, now, &reading);
    read_finished(calls, thread, &reading);
}
