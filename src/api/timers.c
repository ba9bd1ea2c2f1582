/* The public timer calls. Each has a fast path for its common case, which makes no call, and
 * leaves the rest to a slow one. */
#include "api/object.h"

#include "collective/wtime.h"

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

static enum pak_timer_tracing tracing_of(struct pak const *pak, struct pak_name const *name)
{
    if (!pak->is_tracing)
        return PAK_TIMER_UNTRACED;
    return pak->recorder->options.traces_timers && !name->is_filtered ? PAK_TIMER_TRACED
                                                                      : PAK_TIMER_FILTERED;
}

/* Returns the OpenMP level. */
static int join_team(struct pak *pak, struct pak_thread *thread, bool is_new_path)
{
    struct pak_recorder *const recorder = pak->recorder;
    return pak_teams_prepare_start(&recorder->teams, PAK_ACQUIRE(recorder->threads), thread,
                                   is_new_path);
}

static PAK_NOINLINE int start_slowly(struct pak *pak, int idx)
{
    struct pak_thread *thread = NULL;
    struct pak_name const *name = NULL;
    struct pak_timer_node *node = NULL;
    int status = look_up(pak, idx, "pak_start", &thread, &name);
    if (!thread)
        return status;
    struct pak_timer_tree *const tree = &thread->timers;
    int const level =
        tree->has_openmp ? join_team(pak, thread, !pak_timer_tree_find(tree, idx)) : 0;
    status = pak_timer_tree_resolve(tree, idx, name, &node);
    if (status < 0)
        return pak_refuse(pak, status, "pak_start", name->text);
    if (tree->has_openmp)
        pak_timer_tree_note_level(tree, node, level);

    node->tracing = (uint8_t)tracing_of(pak, name);
    /* A timer that cannot be traced is still timed. */
    if (node->tracing == PAK_TIMER_TRACED && !thread->open.free)
        status = pak_open_events_grow(&thread->open);
    pak_ticks_t const now = pak_timer_tree_start(tree, node, pak_clock_now());
    node->event = NULL;
    if (pak->handler)
        pak_forward_timer_start(pak, idx, name);
    if (status < 0)
        return pak_refuse(pak, status, "pak_start", name->text);
    if (node->tracing == PAK_TIMER_TRACED) {
        pak_thread_open_interval(thread, node, now);
        pak_thread_notify(thread);
    } else if (node->tracing == PAK_TIMER_FILTERED) {
        PAK_ADD(thread->filtered, 1);
    }
    return 0;
}

static PAK_NOINLINE int stop_slowly(struct pak *pak, int idx)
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
    if (pak->handler)
        pak_forward_timer_stop(pak, idx);
    if (node->event) {
        pak_ticks_t const start = node->event->event.core.start;
        pak_ticks_t const end = pak_timer_tree_switch_time(&thread->timers, now);
        pak_thread_close(thread, node->event, end > start ? end : start);
    }
    return 0;
}

/* The timers' clock is `behind` the real one, which events keep. */
PAK_INLINE int start_node(struct pak *pak, struct pak_thread *thread, struct pak_timer_node *node,
                          int idx, pak_ticks_t behind)
{
    struct pak_timer_tree *const tree = &thread->timers;
    if (node->tracing == PAK_TIMER_TRACED) {
        if (PAK_UNLIKELY(!thread->open.free))
            return start_slowly(pak, idx);
        pak_ticks_t const now = pak_timer_tree_push(tree, node, pak_clock_read_counter() - behind);
        pak_thread_open_interval(thread, node, now + behind);
        return 0;
    }
    if (PAK_UNLIKELY(node->tracing != PAK_TIMER_UNTRACED)) {
        if (node->tracing == PAK_TIMER_UNDECIDED)
            return start_slowly(pak, idx);
        PAK_ADD(thread->filtered, 1);
    }
    pak_timer_tree_push(tree, node, pak_clock_read_counter() - behind);
    return 0;
}

PAK_INLINE int stop_top(struct pak *pak, struct pak_thread *thread, struct pak_timer_node *top,
                        int idx, pak_ticks_t behind)
{
    struct pak_timer_tree *const tree = &thread->timers;
    if (top->tracing != PAK_TIMER_TRACED) {
        pak_timer_tree_pop(tree, top, pak_clock_read_counter() - behind);
        return 0;
    }
    struct pak_open_event *const event = top->event;
    if (PAK_UNLIKELY(!event || !pak_thread_ring_has_room(thread)))
        return stop_slowly(pak, idx);
    pak_ticks_t const now = pak_timer_tree_pop(tree, top, pak_clock_read_counter() - behind);
    pak_thread_finish(thread, event, now + behind);
    return 0;
}

/* These two are the fast paths of a tree that `is_special`. */
static PAK_NOINLINE int start_special(struct pak *pak, int idx, struct pak_thread *thread)
{
    struct pak_timer_tree *const tree = &thread->timers;
    int const level = tree->has_openmp ? join_team(pak, thread, false) : 0;
    struct pak_timer_node *const node = pak_timer_tree_find(tree, idx);
    pak_pause_t const pause = PAK_GET(tree->pause);
    if (PAK_UNLIKELY(!node || pak_is_paused(pause)))
        return start_slowly(pak, idx);
    if (tree->has_openmp)
        pak_timer_tree_note_level(tree, node, level);
    return start_node(pak, thread, node, idx, (pak_ticks_t)pause);
}

static PAK_NOINLINE int stop_special(struct pak *pak, int idx, struct pak_thread *thread)
{
    struct pak_timer_tree *const tree = &thread->timers;
    struct pak_timer_node *const top = pak_timer_tree_top_if(tree, idx, false);
    pak_pause_t const pause = PAK_GET(tree->pause);
    if (PAK_UNLIKELY(!top || pak_is_paused(pause)))
        return stop_slowly(pak, idx);
    pak_timer_tree_note_stop(tree, top);
    return stop_top(pak, thread, top, idx, (pak_ticks_t)pause);
}

PAK_INLINE int start_fast(struct pak *pak, struct pak_thread *thread, int idx)
{
    if (PAK_UNLIKELY(PAK_GET(thread->timers.is_special)))
        return start_special(pak, idx, thread);
    struct pak_timer_node *const node = pak_timer_tree_find(&thread->timers, idx);
    return PAK_LIKELY(node) ? start_node(pak, thread, node, idx, 0) : start_slowly(pak, idx);
}

PAK_INLINE int stop_fast(struct pak *pak, struct pak_thread *thread, int idx)
{
    if (PAK_UNLIKELY(PAK_GET(thread->timers.is_special)))
        return stop_special(pak, idx, thread);
    struct pak_timer_node *const top = pak_timer_tree_top_if(&thread->timers, idx, true);
    return PAK_LIKELY(top) ? stop_top(pak, thread, top, idx, 0) : stop_slowly(pak, idx);
}

PAK_INLINE int start(struct pak *pak, int idx)
{
    struct pak_thread *thread = NULL;
    return pak_recorder_fast_path_thread(pak->serial, &thread) ? start_fast(pak, thread, idx)
                                                               : start_slowly(pak, idx);
}

PAK_INLINE int stop(struct pak *pak, int idx)
{
    struct pak_thread *thread = NULL;
    return pak_recorder_fast_path_thread(pak->serial, &thread) ? stop_fast(pak, thread, idx)
                                                               : stop_slowly(pak, idx);
}

PAK_LINE_ALIGNED int pak_start(struct pak *pak, int idx)
{
    return PAK_LIKELY(pak) ? start(pak, idx) : 0;
}

PAK_LINE_ALIGNED int pak_stop(struct pak *pak, int idx)
{
    return PAK_LIKELY(pak) ? stop(pak, idx) : 0;
}

PAK_INLINE int start_at_site(struct pak *pak, struct pak_site *site, char const *text,
                             bool is_signature)
{
    if (PAK_UNLIKELY(!pak))
        return PAK_NOT_RECORDED;
    uint64_t const key = site ? __atomic_load_n(&site->key, __ATOMIC_ACQUIRE) : 0;
    int const timer = PAK_LIKELY(key >> PAK_SITE_TIMER_BITS == pak->serial)
                          ? (int)(key % (1U << PAK_SITE_TIMER_BITS))
                          : pak_site_resolve(pak, site, text, is_signature);
    start(pak, timer);
    return timer;
}

int pak_scope_start(struct pak *pak, struct pak_site *site, char const *name)
{
    return start_at_site(pak, site, name, false);
}

int pak_function_start(struct pak *pak, struct pak_site *site, char const *signature)
{
    return start_at_site(pak, site, signature, true);
}

/* Names are short, so a call of memcmp would cost more than the comparison. */
PAK_INLINE bool has_same_bytes(char const *a, char const *b, size_t length)
{
    size_t const word = sizeof(uint64_t);
    size_t const half = sizeof(uint32_t);
    if (length < half)
        return length == 0 ||
               (a[0] == b[0] && a[length / 2] == b[length / 2] && a[length - 1] == b[length - 1]);
    if (length < word)
        return memcmp(a, b, half) == 0 && memcmp(a + length - half, b + length - half, half) == 0;
    for (size_t at = 0; at + word < length; at += word)
        if (memcmp(a + at, b + at, word) != 0)
            return false;
    return memcmp(a + length - word, b + length - word, word) == 0;
}

/* A name as the caller gives it. */
struct text {
    char const *bytes;
    size_t length; /* at most; it also ends at a NUL */
    bool has_length;
};

PAK_INLINE bool is_called(struct pak_name const *name, struct text text)
{
    if (!text.has_length)
        return name && pak_name_equals(name, text.bytes);
    return name && text.bytes && name->length == text.length &&
           has_same_bytes(name->text, text.bytes, text.length);
}

/* The address only picks the hint. The text is compared, as a buffer may hold another by now. */
PAK_INLINE struct pak_name const **hint_for(struct pak_thread *thread, char const *text)
{
    return &thread->timers_by_address[(uintptr_t)text * UINT64_C(0x9E3779B97F4A7C15) >>
                                      (64 - PAK_TIMER_CACHE_BITS)];
}

static int timer_called(struct pak *pak, char const *text, size_t most, char const *function)
{
    if (!pak_is_usable(pak))
        return PAK_NOT_RECORDED;
    struct pak_names *const names = &pak->recorder->names;
    size_t const length = pak_name_length(text, most);
    struct pak_thread *const thread = pak_recorder_cached_thread(pak->serial);
    if (thread && is_called(*hint_for(thread, text), (struct text){text, length, true}))
        return PAK_GET((*hint_for(thread, text))->timer);

    int const timer = pak_names_register_timer_n(names, text, most);
    if (timer < 0) {
        char beginning[80] = "";
        memcpy(beginning, text ? text : "",
               length < sizeof beginning ? length : sizeof beginning - 1);
        return pak_refuse(pak, timer, function, beginning);
    }
    if (thread)
        *hint_for(thread, text) = names->timers[timer];
    return timer;
}

static PAK_NOINLINE int begin_slowly(struct pak *pak, char const *text, size_t length)
{
    int const timer = timer_called(pak, text, length, "pak_begin");
    return timer < PAK_NOT_RECORDED ? timer : start(pak, timer);
}

static PAK_NOINLINE int end_slowly(struct pak *pak, char const *text, size_t length)
{
    int const timer = timer_called(pak, text, length, "pak_end");
    return timer < PAK_NOT_RECORDED ? timer : stop(pak, timer);
}

PAK_INLINE int begin(struct pak *pak, struct text text)
{
    struct pak_thread *thread = NULL;
    if (pak_recorder_fast_path_thread(pak->serial, &thread)) {
        struct pak_name const *const hint = *hint_for(thread, text.bytes);
        if (PAK_LIKELY(is_called(hint, text)))
            return start_fast(pak, thread, PAK_GET(hint->timer));
    }
    return begin_slowly(pak, text.bytes, text.length);
}

PAK_INLINE int end(struct pak *pak, struct text text)
{
    struct pak_thread *thread = NULL;
    if (pak_recorder_fast_path_thread(pak->serial, &thread)) {
        struct pak_timer_node const *const top = PAK_GET(thread->timers.top);
        if (PAK_LIKELY(is_called(top->name, text)))
            return stop_fast(pak, thread, top->timer);
    }
    return end_slowly(pak, text.bytes, text.length);
}

int pak_begin(struct pak *pak, char const *name)
{
    return PAK_LIKELY(pak) ? begin(pak, (struct text){name, SIZE_MAX, false}) : 0;
}

int pak_end(struct pak *pak, char const *name)
{
    return PAK_LIKELY(pak) ? end(pak, (struct text){name, SIZE_MAX, false}) : 0;
}

int pak_begin_n(struct pak *pak, char const *name, size_t length)
{
    return PAK_LIKELY(pak) ? begin(pak, (struct text){name, length, true}) : 0;
}

int pak_end_n(struct pak *pak, char const *name, size_t length)
{
    return PAK_LIKELY(pak) ? end(pak, (struct text){name, length, true}) : 0;
}

int pak_add_time(struct pak *pak, char const *name, double seconds)
{
    if (!pak_is_usable(pak))
        return 0;
    pak_ns_t time = 0;
    if (!pak_seconds_to_ns(seconds, &time) || time < 0)
        return pak_refuse(pak, PAK_ERR_ARGUMENT, "the seconds of pak_add_time", name);
    int const idx = timer_called(pak, name, SIZE_MAX, __func__);
    if (idx < PAK_NOT_RECORDED)
        return idx;
    struct pak_thread *thread = NULL;
    struct pak_name const *timer = NULL;
    int status = look_up(pak, idx, __func__, &thread, &timer);
    if (!thread || pak_is_paused(PAK_GET(thread->timers.pause)))
        return status;
    if (thread->timers.has_openmp)
        join_team(pak, thread, !pak_timer_tree_find(&thread->timers, idx));
    status = pak_timer_tree_add_time(&thread->timers, idx, timer, time);
    return status < 0 ? pak_refuse(pak, status, __func__, name) : 0;
}
