#include "record/thread.h"

void pak_thread_await_room(struct pak_thread *thread)
{
    uint64_t const head = PAK_GET(thread->ring.head);
    uint64_t const capacity = thread->ring.capacity;
    uint64_t const half = (capacity + 1) / 2;
    if (head - PAK_ACQUIRE(thread->progress.consumed) >= half)
        thread->listener.ring_fills(thread->listener.context, thread);
    /* If there is still no room, nobody is reading: overwrite for a lap before asking again. */
    uint64_t const consumed = PAK_ACQUIRE(thread->progress.consumed);
    uint64_t const used = head - consumed;
    thread->room_until =
        used < half ? consumed + half : (used < capacity ? consumed : head) + capacity;
}

/* A loop of polls is counted poll by poll. */
static pak_ticks_t ticks_in_open_call(struct pak_thread *thread)
{
    struct pak_event event;
    for (uint32_t i = 0; i < PAK_ACQUIRE(thread->open.slot_count); i++) {
        if (!pak_open_events_read(&thread->open, i, &event) ||
            !(event.core.flags & PAK_EVENT_HAS_MPI) || event.mpi.polls > 0)
            continue;
        bool const is_in_ns = event.core.flags & PAK_EVENT_IN_NS;
        pak_ticks_t const now = is_in_ns ? (pak_ticks_t)pak_clock_now_ns() : pak_clock_now();
        pak_ticks_t const age = now > event.core.start ? now - event.core.start : 0;
        return is_in_ns ? pak_clock_ticks_in((pak_ns_t)age) : age;
    }
    return 0;
}

pak_ticks_t pak_thread_mpi_ticks(struct pak_thread *thread)
{
    struct pak_mpi_totals *const mpi = PAK_ACQUIRE(thread->mpi);
    if (!mpi)
        return 0;
    pak_ticks_t ticks = 0;
    PAK_FOR_EACH_SITE (site, &mpi->sites)
        ticks += PAK_GET(site->ticks);
    return ticks + ticks_in_open_call(thread);
}

static struct pak_timer_sample sample_timer(struct pak_thread *thread, struct pak_timer_node *node,
                                            pak_ticks_t now)
{
    struct pak_timer_sample sample = pak_timer_tree_sample(&thread->timers, node, now);
    if (pak_timer_tree_counting(&thread->timers) == node && PAK_ACQUIRE(thread->mpi))
        sample.mpi += ticks_in_open_call(thread);
    return sample;
}

struct pak_timer_sample pak_thread_restart_timer(struct pak_thread *thread,
                                                 struct pak_timer_node *node, pak_ticks_t now)
{
    pak_timer_node_forget_extremes(node);
    struct pak_timer_sample sample = sample_timer(thread, node, now);
    if (sample.is_latest_counted)
        sample.calls--;
    return sample;
}

/* A racing sample may fall short of an earlier one. */
static uint64_t gain(uint64_t later, uint64_t earlier)
{
    return later > earlier ? later - earlier : 0;
}

struct pak_timer_figures pak_thread_timer_figures_since(struct pak_thread *thread,
                                                        struct pak_timer_node *node,
                                                        struct pak_timer_sample const *reset,
                                                        pak_ticks_t now, uint64_t slope)
{
    struct pak_timer_sample const before = reset ? *reset : (struct pak_timer_sample){0};
    struct pak_timer_sample const sample = sample_timer(thread, node, now);
    pak_ns_t const added = sample.added - before.added;
    pak_ns_t const inclusive = pak_clock_scale(gain(sample.inclusive, before.inclusive), slope);
    pak_ns_t const exclusive =
        pak_ns_min(pak_clock_scale(gain(sample.exclusive, before.exclusive), slope), inclusive);
    /* Calls may nest in each other, or hold timers. */
    return (struct pak_timer_figures){
        .calls = gain(sample.calls, before.calls),
        .inclusive = inclusive + added,
        .exclusive = exclusive + added,
        .mpi = pak_ns_min(pak_clock_scale(gain(sample.mpi, before.mpi), slope), exclusive),
        .exchanges =
            pak_ns_min(pak_clock_scale(gain(sample.exchanges, before.exchanges), slope), exclusive),
        .running = sample.running,
        .extremes = pak_timer_node_extremes(node, reset ? PAK_SINCE_RESET : PAK_WHOLE_RUN, slope),
    };
}

struct pak_timer_figures pak_thread_timer_figures(struct pak_thread *thread,
                                                  struct pak_timer_node *node, pak_ticks_t now,
                                                  uint64_t slope)
{
    return pak_thread_timer_figures_since(thread, node, NULL, now, slope);
}
