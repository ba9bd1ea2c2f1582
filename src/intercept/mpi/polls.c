#include "intercept/mpi/polls.h"

#include "intercept/mpi/fatal_errors.h"
#include "intercept/mpi/operation.h"
#include "intercept/mpi/pending.h"

/* A review costs a system call, so a thread makes one at most this often. */
#define REVIEW_PERIOD (100 * PAK_MILLISECOND)

PAK_THREAD_LOCAL struct pak_poll_loop pak_poll_loop;

/* The polled requests may have been freed or handed on, so the pool is searched. */
static void stop_awaiting(struct pak_thread *thread)
{
    struct pak_open_events *const pool = &pak_tracer.record->requests;
    for (int i = 0; i < pak_poll_loop.pattern_count; i++)
        pak_pending_close(pak_poll_loop.patterns[i]);
    pak_tracer_lock();
    for (uint32_t i = 0; pool->depth > 0 && i < PAK_GET(pool->slot_count); i++) {
        struct pak_mpi_details *const details = &pak_open_events_slot(pool, i)->event.mpi;
        if (details->awaited_by == (int32_t)PAK_GET(thread->number))
            details->awaited_by = PAK_NOT_GIVEN;
    }
    pak_tracer_unlock();
}

static void finish_loop(struct pak_traced_call const *traced, struct pak_mpi_details const *details)
{
    struct pak_open_event *const slot = pak_poll_loop.event;
    struct pak_event_core core = slot->event.core;
    core.end = details->later > core.start ? details->later : core.start;
    pak_site_note_duration(pak_poll_loop.site, core.end - core.start);
    pak_tracer_push(traced, &pak_poll_loop.site->bytes, &core, details);
    traced->thread->open.depth++;
    pak_open_events_release(&traced->thread->open, slot);
    stop_awaiting(traced->thread);
    pak_poll_loop = (struct pak_poll_loop){0};
    pak_thread_notify(traced->thread);
}

void pak_poll_loop_end(struct pak_traced_call const *traced)
{
    finish_loop(traced, &pak_poll_loop.event->event.mpi);
}

/* A bare loop takes far less than the first figure from one poll to the next, and a nap less CPU
 * time than the second. The smaller share is for a thread that has to share its core. */
static bool is_computing(pak_ns_t work, pak_ns_t elapsed, uint64_t polls)
{
    pak_ns_t const per_poll = work / (pak_ns_t)polls;
    return (per_poll >= 2 * PAK_MICROSECOND && work >= elapsed / 2) ||
           (per_poll >= 200 * PAK_MICROSECOND && work >= elapsed / 50);
}

/* Returns whether the thread has computed for much of its loop. One stray review must not make a
 * long wait young again. */
static PAK_COLD bool review_loop(struct pak_poll_review *review, pak_ticks_t now)
{
    uint64_t const slope = pak_clock_mean_slope();
    pak_ns_t const cpu_time = pak_ns_read(CLOCK_THREAD_CPUTIME_ID);
    pak_ticks_t const loop_start =
        pak_poll_loop.event ? pak_poll_loop.event->event.core.start : now;
    pak_ns_t const age = pak_clock_scale(now - loop_start, slope);
    pak_ns_t const elapsed = pak_clock_scale(now - review->began, slope);
    pak_ns_t const in_loop = age < elapsed ? age : elapsed;
    pak_ns_t const on_core = cpu_time - review->cpu_time - (elapsed - in_loop);
    pak_ns_t const outside = pak_clock_scale(review->between_polls, slope);
    bool const computes =
        pak_poll_loop.event && review->polls > 0 &&
        is_computing(on_core < outside ? on_core : outside, in_loop, review->polls);
    pak_ns_t const for_long = computes ? review->has_computed_for + in_loop : 0;
    *review = (struct pak_poll_review){.began = now,
                                       .due = now + pak_clock_ticks_in(REVIEW_PERIOD),
                                       .cpu_time = cpu_time,
                                       .has_computed_for = for_long};
    return computes && (for_long >= age / 2 || for_long >= PAK_SECOND);
}

void pak_poll_failed(struct pak_traced_call const *traced, struct pak_mpi_details const *details,
                     pak_ticks_t start, pak_ticks_t end)
{
    struct pak_poll_review *const review = &traced->totals->review;
    struct pak_site_totals *const site = traced->site;
    pak_call_count_after(traced, pak_poll_loop.event ? &site->between_polls : &site->before, start,
                         end);
    if (PAK_LIKELY(pak_poll_loop.event)) {
        pak_ticks_t const last_poll = pak_poll_loop.event->event.mpi.later;
        review->polls++;
        review->between_polls += start > last_poll ? start - last_poll : 0;
    }
    if (PAK_UNLIKELY(end >= review->due) && review_loop(review, end)) {
        PAK_SET(site->computes, true);
        pak_poll_loop_end(traced);
    }
    if (PAK_LIKELY(pak_poll_loop.event)) {
        /* These are single words, so a racing reader gets the old value or the new. */
        struct pak_mpi_details *const loop = &pak_poll_loop.event->event.mpi;
        loop->polls++;
        loop->later = end;
        if (details->role != loop->role && loop->role != PAK_ROLE_WAIT_UNKNOWN)
            loop->role = details->role == PAK_ROLE_WAIT_UNKNOWN ? details->role : PAK_ROLE_WAIT_ANY;
        return;
    }
    review->polls = review->between_polls = 0;
    struct pak_mpi_details loop = *details;
    loop.polls = 1;
    loop.later = end;
    pak_poll_loop.event = pak_call_open(traced, &loop, start);
    pak_poll_loop.site = site;
    traced->thread->open.depth--; /* it may turn out to have ended, so nothing nests in it */
    pak_thread_notify(traced->thread);
}

void pak_poll_succeeded(struct pak_traced_call const *traced, struct pak_mpi_details const *details,
                        pak_ticks_t start, pak_ticks_t end)
{
    struct pak_mpi_details outcome = *details;
    outcome.later = end;
    outcome.polls = 1;
    if (!pak_poll_loop.event) {
        pak_call_end(traced, pak_call_open(traced, &outcome, start), &outcome, end);
        return;
    }
    struct pak_mpi_details const *const loop = &pak_poll_loop.event->event.mpi;
    outcome.polls += loop->polls;
    outcome.site = loop->site;
    pak_call_count_after(traced, &traced->site->between_polls, start, end);
    finish_loop(traced, &outcome);
}

/* Returns whether the open file shows the pattern. */
static bool show_pattern(struct pak_traced_call const *traced, struct pak_mpi_details pattern,
                         pak_ticks_t start)
{
    for (int i = 0; i < pak_poll_loop.pattern_count; i++) {
        struct pak_mpi_details const *const shown = &pak_poll_loop.patterns[i]->event.mpi;
        if (shown->peer == pattern.peer && shown->tag == pattern.tag && shown->comm == pattern.comm)
            return true;
    }
    if (pak_poll_loop.pattern_count == PAK_POLL_PATTERNS)
        return false;
    struct pak_event event;
    pattern.awaited_by = (int32_t)PAK_GET(traced->thread->number);
    pak_describe_message(traced, &event, traced->call->id, &pattern, start);
    struct pak_open_event *const pending = pak_pending_open(&event, 0);
    if (pending)
        pak_poll_loop.patterns[pak_poll_loop.pattern_count++] = pending;
    pak_thread_notify(traced->thread);
    return pending != NULL;
}

int pak_handle_poll(struct pak_traced_call *traced)
{
    MPI_Status own_status;
    MPI_Status const *const status = pak_ensure_status(traced, &own_status);
    struct pak_operation operation;
    pak_operation_describe(traced, &operation);

    pak_ticks_t const start = pak_clock_now();
    int const result = pak_call_next(traced);
    pak_ticks_t const end = pak_time_after(start);

    if (result != MPI_SUCCESS || *(int const *)pak_argument(traced, traced->function->flag)) {
        pak_operation_conclude(traced, &operation, result, status);
        pak_poll_succeeded(traced, &operation.details, start, end);
    } else {
        struct pak_mpi_details loop = pak_details_of(traced);
        loop.role = PAK_ROLE_WAIT_ANY;
        pak_poll_failed(traced, &loop, start, end);
        if (!show_pattern(traced, operation.details, start))
            pak_poll_loop.event->event.mpi.role = PAK_ROLE_WAIT_UNKNOWN;
    }
    pak_operation_release(&operation);
    return result;
}
