/* All that one thread records for one pak, and the hot operations on it. Only the
 * owning thread calls these. */
#ifndef PAK_RECORD_THREAD_H
#define PAK_RECORD_THREAD_H

#include "record/mpi_record.h"
#include "record/open_events.h"
#include "record/ring.h"
#include "record/timer_tree.h"

struct pak_thread;

/* How the output hears from recording threads. Either function may be NULL. */
struct pak_listener {
    /* An event has started or ended. */
    void (*changed)(void *context);
    /* The ring is half full, or full. On return the oldest event is overwritten if it is full. */
    void (*ring_fills)(void *context, struct pak_thread *thread);
    void *context;
};

enum { PAK_LABEL_CACHE_BITS = 9, PAK_TIMER_CACHE_BITS = 10 };

struct pak_cached_label {
    struct pak_label label;
    struct pak_field *field;
    int64_t fast_path_level; /* an event of this level is kept, and needs no extra counting */
};

#define PAK_NO_FAST_PATH_LEVEL INT64_MIN

/* The consumer's side of the ring. */
struct pak_ring_progress {
    _Atomic uint64_t consumed; /* written or dropped */
    uint64_t staged;           /* what `consumed` becomes when the write under way succeeds */
    uint64_t seen;             /* the head when the consumer last looked */
};

/* How a thread has spent its time. */
struct pak_thread_times {
    pak_ns_t elapsed;
    pak_ns_t asleep;
    pak_ns_t cpu;
    pak_ns_t mpi_cpu;
    uint64_t mpi_calls;
};

/* What the writer remembers of a thread from one set of totals to the next. */
struct pak_thread_history {
    uint64_t progress;
    pak_ns_t last_event; /* when that count was first seen */
    bool has_baseline;
    struct pak_thread_times baseline; /* from early in the main thread's standstill */
};

/* How far the history has read the thread's waits. */
struct pak_thread_waits {
    uint64_t position; /* in the ring */
    pak_ns_t measured; /* 0 before the first time */
    uint64_t wildcard; /* the id of a call that was then waiting for any rank */
    pak_ns_t wildcard_time;
};

struct pak_thread {
    struct pak_timer_tree timers;
    struct pak_ring ring;
    uint64_t room_until; /* the ring surely has room below this head */
    uint64_t first_stamp;
    struct pak_listener listener;
    struct pak_name const *empty_name;
    struct pak_cached_label *labels;
    _Atomic uint32_t number;
    _Atomic(struct pak_mpi_totals *) mpi; /* NULL until it makes a traced MPI call */
    _Atomic uintptr_t mpi_caller_stack; /* while it is in such a call: the caller's stack pointer */
    struct pak_open_events open;

    _Atomic uint64_t team_place; /* as of its outermost timer; 0 unless it is an OpenMP worker */
    _Atomic uint64_t filtered;
    _Atomic uint64_t untotalled;
    pak_ns_t wtime_offset; /* CLOCK_MONOTONIC minus MPI_Wtime */
    pak_ns_t wtime_expiry;
    struct pak_fields fields;
    struct pak_name const *timers_by_address[1 << PAK_TIMER_CACHE_BITS]; /* hints for pak_begin */

    /* Other threads write these, so they lie far from the cache lines of the hot path. */
    struct pak_ring_progress progress;
    struct pak_thread_history history;
    struct pak_thread_waits waits;
    _Atomic uint32_t owner; /* a thread token, or 0 once that thread has ended */
    atomic_int tid;         /* the kernel's id of that thread */
    _Atomic(struct pak_thread *) next;
};

/* Counts its starts, stops and filtered events. Any thread may call this. */
static inline uint64_t pak_thread_progress(struct pak_thread *thread)
{
    return PAK_ACQUIRE(thread->ring.head) + PAK_ACQUIRE(thread->open.started) +
           PAK_GET(thread->filtered);
}

/* Its time in MPI so far, with the call that it is in. Any thread or handler may call this. A call
 * that is just ending may be missing, or counted twice. */
pak_ticks_t pak_thread_mpi_ticks(struct pak_thread *thread);

/* One thread's figures for a call path. */
struct pak_timer_figures {
    uint64_t calls;
    pak_ns_t inclusive;
    pak_ns_t exclusive;
    pak_ns_t mpi;       /* the part of `exclusive` in MPI calls, with the one that it is in */
    pak_ns_t exchanges; /* the part in finished puts, gets and waits */
    bool running;       /* the times then reach up to `now` */
    struct pak_extremes extremes; /* of the finished calls */
};

/* The part of `exclusive` that is not its own work. An exchange mostly waits in MPI. */
static inline pak_ns_t pak_timer_waiting(struct pak_timer_figures const *figures)
{
    return pak_ns_max(figures->mpi, figures->exchanges);
}

/* It is false for a stand-in, and for a path that ran only in a pause or before a reset. */
static inline bool pak_timer_has_run(struct pak_timer_figures const *figures)
{
    return figures->calls > 0 || figures->inclusive > 0 || figures->running;
}

/* Any thread or handler may call this. */
struct pak_timer_figures pak_thread_timer_figures(struct pak_thread *thread,
                                                  struct pak_timer_node *node, pak_ticks_t now,
                                                  uint64_t slope);

/* Any thread may call these two. The first gives what the second is to take off after a reset, and
 * with NULL the second takes off nothing. A call that is running then counts on both sides. */
struct pak_timer_sample pak_thread_restart_timer(struct pak_thread *thread,
                                                 struct pak_timer_node *node, pak_ticks_t now);
struct pak_timer_figures pak_thread_timer_figures_since(struct pak_thread *thread,
                                                        struct pak_timer_node *node,
                                                        struct pak_timer_sample const *reset,
                                                        pak_ticks_t now, uint64_t slope);

/* Tells the listener that the ring is filling up, and sets when to do so next. */
PAK_COLD void pak_thread_await_room(struct pak_thread *thread);

PAK_INLINE void pak_thread_notify(struct pak_thread *thread)
{
    if (PAK_UNLIKELY(thread->listener.changed))
        thread->listener.changed(thread->listener.context);
}

/* The caller's pointers only pick the entry. The texts are compared, because a
 * buffer may hold another name by now. */
PAK_INLINE struct pak_cached_label *pak_thread_label_entry(struct pak_thread *thread,
                                                           char const *name, char const *grid,
                                                           int type, int put_idx)
{
    uint64_t const key = (uintptr_t)name + ((uintptr_t)grid << 13) +
                         ((uint64_t)((uint32_t)put_idx * 16 + (uint32_t)type) << 27);
    return &thread->labels[key * UINT64_C(0x9E3779B97F4A7C15) >> (64 - PAK_LABEL_CACHE_BITS)];
}

PAK_INLINE void pak_thread_describe(struct pak_thread *thread, struct pak_event_core *core,
                                    struct pak_label const *label, int action)
{
    core->id = PAK_GET(thread->open.started) - thread->first_stamp;
    core->name = label->name;
    core->component = label->component;
    core->grid = label->grid;
    core->put_idx = label->put_idx;
    core->action = action;
    core->thread = PAK_GET(thread->number);
    core->depth = (uint16_t)thread->open.depth;
    core->type = (uint8_t)label->type;
    core->flags = 0;
}

PAK_INLINE bool pak_thread_ring_has_room(struct pak_thread *thread)
{
    return PAK_GET(thread->ring.head) < thread->room_until;
}

/* The ring gets the event before its slot is freed, so a reader who looks at the
 * open events and then at the ring cannot miss it. */
PAK_INLINE void pak_thread_finish(struct pak_thread *thread, struct pak_open_event *slot,
                                  pak_ticks_t end)
{
    struct pak_event *const event = pak_ring_claim(&thread->ring);
    event->core = slot->event.core;
    event->core.end = end;
    if (slot->event.core.flags & PAK_EVENT_HAS_DATE) {
        pak_date_copy(&event->date, &slot->event.date);
        PAK_PREFETCH_TO_WRITE(&event[PAK_RING_PREFETCH].date);
    }
    pak_ring_push(&thread->ring);
    pak_open_events_release(&thread->open, slot);
}

PAK_INLINE void pak_thread_close(struct pak_thread *thread, struct pak_open_event *slot,
                                 pak_ticks_t end)
{
    if (PAK_UNLIKELY(!pak_thread_ring_has_room(thread)))
        pak_thread_await_room(thread);
    pak_thread_finish(thread, slot, end);
    pak_thread_notify(thread);
}

/* Opens the event of a timer that has just started. There must be a free slot. */
PAK_INLINE void pak_thread_open_interval(struct pak_thread *thread, struct pak_timer_node *node,
                                         pak_ticks_t start)
{
    struct pak_open_event *const slot = pak_open_events_claim(&thread->open);
    struct pak_label const label = {node->name, thread->empty_name, thread->empty_name,
                                    PAK_EVENT_TYPE_REGION, -1};
    pak_thread_describe(thread, &slot->event.core, &label, -1);
    slot->event.core.start = start;
    node->event = slot;
    pak_open_events_publish(&thread->open, slot);
}

#endif
