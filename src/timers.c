/* The public timer calls. Each handles its common case without a call, and leaves the
 * rest to a general function. */
#include "object.h"

int pak_register(struct pak *pak, char const *name)
{
    if (!pak_is_usable(pak))
        return PAK_NOT_RECORDED;
    int const timer = pak_names_register_timer(&pak->recorder->names, name);
    return timer < 0 ? pak_refuse(pak, timer, __func__, name) : timer;
}

/* Leaves *thread NULL if the call is to do nothing more than return the result. */
static int look_up(struct pak *pak, int idx, char const *function, struct pak_thread **thread,
                   struct pak_name const **name)
{
    *thread = NULL;
    if (idx == PAK_NOT_RECORDED || !pak_is_usable(pak))
        return 0;
    *name = pak_names_timer(&pak->recorder->names, idx);
    if (!*name)
        return pak_problem(&pak->plan.problems, PAK_ERR_TIMER_INDEX, "%s(%d)", function, idx);
    int const status = pak_recorder_attach(pak->recorder, thread);
    return status < 0 ? pak_refuse(pak, status, function, (*name)->text) : 0;
}

static PAK_NOINLINE int start_generally(struct pak *pak, int idx)
{
    struct pak_thread *thread = NULL;
    struct pak_name const *name = NULL;
    struct pak_timer_node *node = NULL;
    int status = look_up(pak, idx, "pak_start", &thread, &name);
    if (!thread)
        return status;
    status = pak_timer_tree_resolve(&thread->timers, idx, name, &node);
    if (status < 0)
        return pak_refuse(pak, status, "pak_start", name->text);

    /* A timer that cannot be traced is still timed. */
    if (thread->traces_timers && !thread->open.free)
        status = pak_open_events_grow(&thread->open);
    pak_ticks_t const now = pak_timer_tree_push(&thread->timers, node, pak_clock_now());
    node->event = NULL;
    if (status < 0)
        return pak_refuse(pak, status, "pak_start", name->text);
    if (thread->traces_timers) {
        pak_thread_open_interval(thread, node, now);
        pak_thread_notify(thread);
    } else if (pak->is_tracing) {
        PAK_ADD(thread->filtered, 1);
    }
    return 0;
}

static PAK_NOINLINE int stop_generally(struct pak *pak, int idx)
{
    pak_ticks_t const now = pak_clock_now();
    struct pak_thread *thread = NULL;
    struct pak_name const *name = NULL;
    struct pak_timer_node *node = NULL;
    int status = look_up(pak, idx, "pak_stop", &thread, &name);
    if (!thread)
        return status;
    status = pak_timer_tree_stop(&thread->timers, idx, now, &node);
    if (status == PAK_NOT_RECORDED)
        return 0;
    if (status < 0)
        return pak_problem(&pak->plan.problems, status, "pak_stop(\"%.80s\")", name->text);
    if (node->event)
        pak_thread_close(thread, node->event, PAK_GET(thread->timers.last_switch));
    return 0;
}

/* The common case has the cycle counter, and no listener to tell. */
PAK_INLINE struct pak_thread *quiet_thread(struct pak const *pak)
{
    struct pak_thread *const thread = pak_recorder_cached_thread(pak->serial);
    return PAK_LIKELY(thread && thread->is_quiet) ? thread : NULL;
}

int pak_start(struct pak *pak, int idx)
{
    if (PAK_UNLIKELY(!pak))
        return 0;
    struct pak_thread *const thread = quiet_thread(pak);
    struct pak_timer_node *const node = thread ? pak_timer_tree_find(&thread->timers, idx) : NULL;
    if (PAK_UNLIKELY(!node || (thread->traces_timers && !thread->open.free)))
        return start_generally(pak, idx);

    pak_ticks_t const now = pak_timer_tree_push(&thread->timers, node, pak_clock_read_counter());
    if (thread->traces_timers)
        pak_thread_open_interval(thread, node, now);
    else if (PAK_UNLIKELY(pak->is_tracing))
        PAK_ADD(thread->filtered, 1);
    return 0;
}

int pak_stop(struct pak *pak, int idx)
{
    if (PAK_UNLIKELY(!pak))
        return 0;
    struct pak_thread *const thread = quiet_thread(pak);
    struct pak_timer_node *const top = thread ? pak_timer_tree_top_if(&thread->timers, idx) : NULL;
    if (PAK_UNLIKELY(!top || (top->event && !pak_thread_ring_has_room(thread))))
        return stop_generally(pak, idx);

    pak_ticks_t const now = pak_timer_tree_pop(&thread->timers, top, pak_clock_read_counter());
    if (top->event)
        pak_thread_finish(thread, top->event, now);
    return 0;
}
