/* A thread's calls are walked from the newest to the oldest. So an exchange comes before the calls
 * within it, and a wait before its requests, the last to complete first. Each moment goes to the
 * outermost exchange, or else to all that the MPI call still needed then. */
#include "output/files/wait_meter.h"

enum { WEIGHT_BITS = 16 };

struct walk {
    struct pak_call_kinds *kinds;
    struct pak_waits *waits;
    struct pak_thread_waits *thread;
    pak_ns_t from, to;
    uint64_t weight; /* the unseen time for each seen nanosecond, in units of 2^-WEIGHT_BITS */

    /* What follows these times has been given to an exchange, or to an MPI call. */
    pak_ns_t exchanges_from, calls_from;

    /* The MPI call that is being divided, from its end backwards. */
    struct pak_recent_call const *call;
    struct pak_call_kind *kind;
    struct pak_awaited needed;
    pak_ns_t divided_from;
    bool precedes_poll;

    struct pak_recent_call const *open_wildcard;
    pak_ns_t open_wildcard_time;
};

static pak_ns_t in_unseen_calls(struct walk const *walk, pak_ns_t seen)
{
    return (pak_ns_t)((__uint128_t)seen * walk->weight >> WEIGHT_BITS);
}

/* Counts a call's whole time, and returns its kind, or NULL. */
static struct pak_call_kind *see(struct walk *walk, struct pak_recent_call const *call,
                                 pak_ns_t start)
{
    struct pak_call_kind *const kind = pak_call_kinds_get(walk->kinds, call->kind);
    if (!kind)
        return NULL;
    pak_ns_t const time = pak_ns_max(pak_ns_min(call->end, walk->to) - start, 0);
    kind->total += call->open_ticks;
    kind->seen += time;
    kind->polls |= call->polls > 0;
    if (walk->weight > 0 && time > 0)
        pak_call_kind_sample(kind, in_unseen_calls(walk, time), call->on, 0);
    return kind;
}

/* Where there is no total to go by, the unseen time is taken to be like the seen. */
static void add_wait(struct walk *walk, struct pak_call_kind *kind, struct pak_awaited on,
                     pak_ns_t time)
{
    if (time <= 0)
        return;
    bool const has_total = kind && !kind->polls;
    pak_waits_add(walk->waits, on, time + (has_total ? 0 : in_unseen_calls(walk, time)));
    if (has_total && walk->weight > 0)
        pak_call_kind_sample(kind, 0, on, in_unseen_calls(walk, time));
}

static void take_exchange(struct walk *walk, struct pak_recent_call const *call)
{
    pak_ns_t const start = call->is_reported_late && walk->weight == 0
                               ? call->start
                               : pak_ns_max(call->start, walk->from);
    add_wait(walk, see(walk, call, start), call->on,
             pak_ns_min(call->end, walk->exchanges_from) - start);
    walk->exchanges_from = pak_ns_min(walk->exchanges_from, call->start);
}

/* Gives the call's moments from `time` on to what it needs, and returns how long they are. */
static pak_ns_t divide_from(struct walk *walk, pak_ns_t time)
{
    time = pak_ns_max(time, pak_ns_max(walk->call->start, walk->from));
    bool const computes = walk->kind && walk->kind->computes_between_polls;
    pak_ns_t const length = computes ? 0 : pak_ns_max(walk->divided_from - time, 0);
    add_wait(walk, walk->kind, walk->needed, length);
    walk->divided_from = pak_ns_min(walk->divided_from, time);
    return length;
}

/* Past bins never change, so the rank that answers a wildcard is noted in the present one. */
static void follow_wildcard(struct walk *walk, pak_ns_t time)
{
    struct pak_thread_waits *const thread = walk->thread;
    if (pak_awaits_any(walk->needed.kind) && walk->call->is_open) {
        walk->open_wildcard = walk->call;
        walk->open_wildcard_time += time;
    } else if (walk->needed.kind == PAK_AWAITED_RANKS && walk->call->id == thread->wildcard) {
        struct pak_awaited answerer = walk->needed;
        answerer.kind = PAK_AWAITED_ANSWERER;
        pak_waits_add(walk->waits, answerer, thread->wildcard_time);
        thread->wildcard_time = 0;
    }
}

static void finish_call(struct walk *walk)
{
    if (!walk->call)
        return;
    /* A loop of polls ends where the thread is found computing. Only then does another loop follow
     * one that has completed nothing. */
    if (walk->kind && walk->call->polls > 1 && walk->precedes_poll &&
        walk->needed.kind == PAK_AWAITED_NOTHING)
        walk->kind->computes_between_polls = true;
    follow_wildcard(walk, divide_from(walk, INT64_MIN));
}

static void take_call(struct walk *walk, struct pak_recent_call const *call)
{
    finish_call(walk);
    walk->precedes_poll = walk->call && walk->call->polls > 0 && walk->call->id != call->id;
    walk->call = call;
    walk->kind = see(walk, call, pak_ns_max(call->start, walk->from));
    walk->needed = call->on;
    walk->divided_from = pak_ns_min(call->end, pak_ns_min(walk->exchanges_from, walk->calls_from));
    walk->calls_from = pak_ns_min(walk->calls_from, call->start);
}

static void take_request(struct walk *walk, struct pak_recent_call const *request)
{
    if (request->kind.type == PAK_EVENT_TYPE_MPI)
        see(walk, request, pak_ns_max(request->start, walk->from));
    if (!walk->call || request->completed == 0 || request->completed < walk->call->start)
        return;
    pak_ns_t const time = divide_from(walk, request->completed);
    if (pak_awaits_any(walk->needed.kind))
        follow_wildcard(walk, time);
    walk->needed = pak_awaited_join(walk->needed, request->on);
}

static void take(struct walk *walk, struct pak_recent_call const *call)
{
    if (call->is_request)
        take_request(walk, call);
    else if (call->kind.type == PAK_EVENT_TYPE_MPI)
        take_call(walk, call);
    else
        take_exchange(walk, call);
}

/* Returns how much of the time was not seen. */
static pak_ns_t walk_thread(struct pak_wait_meter *meter, struct pak_thread_waits *thread,
                            pak_ns_t began, struct pak_waits *waits)
{
    struct pak_recent_calls const *const calls = &meter->calls;
    pak_ns_t const now = calls->now;
    pak_ns_t const since = pak_ns_min(thread->measured ? thread->measured : began, now);
    pak_ns_t const from = pak_ns_min(pak_ns_max(since, calls->seen_from), now);
    struct walk walk = {.kinds = &meter->kinds,
                        .waits = waits,
                        .thread = thread,
                        .from = from,
                        .to = now,
                        .exchanges_from = now,
                        .calls_from = now};
    walk.weight = (uint64_t)(((__uint128_t)(from - since) << WEIGHT_BITS) /
                             (uint64_t)pak_ns_max(now - from, PAK_MICROSECOND));
    for (size_t i = 0; i < calls->open_count; i++)
        take(&walk, &calls->open[i]);
    for (size_t i = calls->finished_count; i-- > 0;)
        take(&walk, &calls->finished[i]);
    finish_call(&walk);

    if (!walk.open_wildcard || walk.open_wildcard->id != thread->wildcard)
        thread->wildcard_time = 0;
    thread->wildcard = walk.open_wildcard ? walk.open_wildcard->id : 0;
    thread->wildcard_time += walk.open_wildcard_time;
    thread->measured = now;
    return from - since;
}

pak_ns_t pak_wait_meter_measure(struct pak_wait_meter *meter, struct pak_recorder *recorder,
                                int world_rank, pak_ns_t began, struct pak_waits *waits)
{
    pak_ns_t until = 0;
    pak_ns_t unseen = 0;
    PAK_FOR_EACH_THREAD (thread, recorder) {
        pak_call_kinds_add_totals(&meter->kinds, recorder, thread);
        pak_recent_calls_read(&meter->calls, recorder, thread, world_rank);
        unseen += walk_thread(meter, &thread->waits, began, waits);
        until = until ? until : meter->calls.now;
    }
    pak_call_kinds_estimate(&meter->kinds, unseen, waits);
    return until ? until : pak_clock_now_ns();
}
