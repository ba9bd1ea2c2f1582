/* The public calls that trace events. */
#include "api/object.h"

#include "collective/wtime.h"

/* MPI_Wtime may follow another clock than ours, so its offset is measured this often. */
#define WTIME_OFFSET_LIFE PAK_SECOND

/* What decides whether an event is kept, and under which label, as the caller gives it. */
struct description {
    char const *name;
    char const *component;
    char const *grid;
    int type;
    int put_idx;
    int level;
};

PAK_INLINE bool has_names(struct pak_label const *label, char const *name, char const *component,
                          char const *grid)
{
    return pak_name_equals(label->name, name) && pak_name_equals(label->component, component) &&
           pak_name_equals(label->grid, grid);
}

static bool has_label(struct description const *event, struct pak_label const *label)
{
    return label->type == event->type && label->put_idx == event->put_idx &&
           has_names(label, event->name, event->component, event->grid);
}

PAK_INLINE bool is_kept(struct pak const *pak, int type, int level)
{
    if (type == PAK_EVENT_TYPE_REGION)
        return level >= PAK_TRACE_LEVEL_COARSE && level <= pak->settings.level;
    return (unsigned)type < PAK_EVENT_TYPE_COUNT &&
           (pak->settings.setup || !pak_event_type_is_setup(type));
}

/* The report groups ranks by component, so that is noted even where no event is recorded. */
static PAK_COLD int name_component(struct pak *pak, char const *component)
{
    struct pak_name const *name = NULL;
    if (pak_is_usable(pak) && pak_names_intern(&pak->recorder->names, component, &name) == 0)
        pak_suggest_component(pak, name);
    return PAK_NOT_RECORDED;
}

PAK_INLINE int ignore(struct pak *pak, char const *component)
{
    if (PAK_UNLIKELY(!PAK_GET(pak->is_named) && component && *component))
        return name_component(pak, component);
    return PAK_NOT_RECORDED;
}

static int leave_out(struct pak *pak, struct pak_thread *thread, struct description const *event,
                     char const *function)
{
    bool const has_bad_level =
        event->type == PAK_EVENT_TYPE_REGION &&
        (event->level < PAK_TRACE_LEVEL_COARSE || event->level > PAK_TRACE_LEVEL_FINE);
    if ((unsigned)event->type >= PAK_EVENT_TYPE_COUNT || has_bad_level) {
        atomic_fetch_add(&pak->recorder->refused, 1);
        return pak_problem(&pak->plan.problems, PAK_ERR_ARGUMENT, "%s with type %d and level %d",
                           function, event->type, event->level);
    }
    PAK_ADD(thread->filtered, 1);
    return ignore(pak, event->component);
}

static PAK_NOINLINE int cache_label(struct pak *pak, struct pak_thread *thread,
                                    struct description const *event, struct pak_cached_label *entry)
{
    struct pak_names *const names = &pak->recorder->names;
    struct pak_label label = {.type = event->type, .put_idx = event->put_idx};
    int status = pak_names_intern(names, event->name, &label.name);
    status = status ? status : pak_names_intern(names, event->component, &label.component);
    status = status ? status : pak_names_intern(names, event->grid, &label.grid);
    if (status < 0)
        return status;

    if (label.type == PAK_EVENT_TYPE_REGION)
        pak_names_apply_filter(names, label.name);
    pak_suggest_component(pak, label.component);
    if (pak_event_type_is_setup(label.type))
        atomic_fetch_or(&pak->recorder->setups_begun, 1U << label.type);
    entry->label = label;
    entry->fast_path_level = PAK_NO_FAST_PATH_LEVEL;
    entry->field =
        pak_event_type_is_exchange(label.type) ? pak_fields_get(&thread->fields, label) : NULL;
    return 0;
}

/* Finds the event's label, and sees to it that the thread has a free slot.
 * PAK_NOT_RECORDED if the event is left out. */
static int admit(struct pak *pak, struct description const *event, char const *function,
                 struct pak_thread **thread_out, struct pak_cached_label const **label)
{
    int status = pak_recorder_attach(pak->recorder, thread_out);
    if (status < 0)
        return pak_refuse(pak, status, function, event->name);
    struct pak_thread *const thread = *thread_out;
    if (!is_kept(pak, event->type, event->level))
        return leave_out(pak, thread, event, function);

    struct pak_cached_label *const entry =
        pak_thread_label_entry(thread, event->name, event->grid, event->type, event->put_idx);
    if (!has_label(event, &entry->label))
        status = cache_label(pak, thread, event, entry);
    if (status == 0 && event->type == PAK_EVENT_TYPE_REGION &&
        PAK_GET(entry->label.name->is_filtered))
        return leave_out(pak, thread, event, function);
    if (status == 0 && !thread->open.free)
        status = pak_open_events_grow(&thread->open);
    if (status < 0)
        return pak_refuse(pak, status, function, event->name);

    if (!entry->field && pak_event_type_is_exchange(event->type))
        PAK_ADD(thread->untotalled, 1);
    else
        entry->fast_path_level = event->level;
    *label = entry;
    return 0;
}

/* Fills the thread's next free slot, which is not yet published. */
PAK_INLINE struct pak_open_event *describe(struct pak_thread *thread,
                                           struct pak_cached_label const *entry, int action)
{
    struct pak_open_event *const slot = pak_open_events_claim(&thread->open);
    pak_thread_describe(thread, &slot->event.core, &entry->label, action);
    slot->field = entry->field;
    return slot;
}

static PAK_NOINLINE int set_unusual_date(struct pak *pak, union pak_date *date, char const *text,
                                         size_t length)
{
    if (length > PAK_DATE_BYTES) {
        date->interned.length = PAK_DATE_INTERNED;
        return pak_names_intern(&pak->recorder->names, text, &date->interned.name);
    }
    date->copied.length = (uint8_t)length;
    memcpy(date->copied.text, text, length);
    return 0;
}

/* For 16 to 32 bytes. It takes two moves, and no call. */
PAK_INLINE void set_usual_date(union pak_date *date, char const *text, size_t length)
{
    size_t const half = 16;
    date->copied.length = (uint8_t)length;
    memcpy(date->copied.text, text, half);
    memcpy(date->copied.text + length - half, text + length - half, half);
}

PAK_INLINE int set_date(struct pak *pak, struct pak_event *event, char const *datetime)
{
    size_t const length = strlen(datetime);
    size_t const commonest = strlen("2000-01-01T00:00:00");
    event->core.flags |= PAK_EVENT_HAS_DATE;
    if (PAK_LIKELY(length == commonest)) /* With a constant, the moves do not wait for strlen. */
        set_usual_date(&event->date, datetime, commonest);
    else if (length >= 16 && length <= 32)
        set_usual_date(&event->date, datetime, length);
    else
        return set_unusual_date(pak, &event->date, datetime, length);
    return 0;
}

/* Returns the handle. */
PAK_INLINE int publish(struct pak_thread *thread, struct pak_open_event *slot,
                       pak_ticks_t (*now)(void))
{
    int const handle = pak_open_events_issue_handle(&thread->open, slot);
    slot->event.core.start = now();
    pak_open_events_publish(&thread->open, slot);
    return handle;
}

PAK_INLINE int open_event(struct pak *pak, struct pak_thread *thread,
                          struct pak_cached_label const *entry, char const *datetime, int action,
                          pak_ticks_t (*now)(void))
{
    struct pak_open_event *const slot = describe(thread, entry, action);
    int const status = datetime ? set_date(pak, &slot->event, datetime) : 0;
    if (PAK_UNLIKELY(status < 0))
        return pak_refuse(pak, status, "pak_trace_start", datetime);
    return publish(thread, slot, now);
}

static int only_forward(struct pak *pak, struct description const *event)
{
    ignore(pak, event->component);
    if (!pak_is_usable(pak) || !is_kept(pak, event->type, event->level) ||
        (event->type == PAK_EVENT_TYPE_REGION && pak_is_filtered(pak, event->name, NULL)))
        return PAK_NOT_RECORDED;
    int const handle = (int)(atomic_fetch_add(&pak->next_handle, 1) & INT_MAX);
    int const status = pak_forward_event_start(pak, handle, event->type, event->name);
    return status < 0 ? pak_refuse(pak, status, "pak_trace_start", event->name) : handle;
}

static PAK_NOINLINE int start_slowly(struct pak *pak, char const *field, char const *component,
                                     char const *grid, int type, int put_idx, char const *datetime,
                                     int action, int level)
{
    struct description const event = {field, component, grid, type, put_idx, level};
    if (!pak->is_tracing)
        return only_forward(pak, &event);
    struct pak_thread *thread = NULL;
    struct pak_cached_label const *entry = NULL;
    int const status = admit(pak, &event, "pak_trace_start", &thread, &entry);
    if (!entry)
        return status;
    int const handle = open_event(pak, thread, entry, datetime, action, pak_clock_now);
    pak_thread_notify(thread);
    if (pak->handler && handle >= 0)
        pak_forward_event_start(pak, handle, type, field);
    return handle;
}

/* Comparing texts takes calls, and saving the arguments around them would slow down `start`. */
static PAK_NOINLINE int start_if_texts_match(struct pak *pak, char const *field,
                                             char const *component, char const *grid,
                                             struct pak_thread *thread,
                                             struct pak_cached_label const *entry,
                                             char const *datetime, int action, int level)
{
    struct pak_label const *const label = &entry->label;
    if (PAK_LIKELY(has_names(label, field, component, grid)))
        return open_event(pak, thread, entry, datetime, action, pak_clock_read_counter);
    return start_slowly(pak, field, component, grid, label->type, label->put_idx, datetime, action,
                        level);
}

/* This is the fast path, for an event like one that the thread has started before. */
static PAK_NOINLINE int start(struct pak *pak, char const *field, char const *component,
                              char const *grid, int type, int put_idx, char const *datetime,
                              int action, int level)
{
    struct pak_thread *thread = NULL;
    if (!pak_recorder_fast_path_thread(pak->serial, &thread) || PAK_UNLIKELY(!thread->open.free))
        return start_slowly(pak, field, component, grid, type, put_idx, datetime, action, level);
    struct pak_cached_label const *const entry =
        pak_thread_label_entry(thread, field, grid, type, put_idx);
    struct pak_label const *const label = &entry->label;
    if (PAK_UNLIKELY(entry->fast_path_level != level || label->type != type ||
                     label->put_idx != put_idx))
        return start_slowly(pak, field, component, grid, type, put_idx, datetime, action, level);
    if (PAK_UNLIKELY(!pak_name_is_at(label->name, field) ||
                     !pak_name_is_at(label->component, component) ||
                     !pak_name_is_at(label->grid, grid)))
        return start_if_texts_match(pak, field, component, grid, thread, entry, datetime, action,
                                    level);
    return open_event(pak, thread, entry, datetime, action, pak_clock_read_counter);
}

PAK_LINE_ALIGNED int pak_trace_start_ex(struct pak *pak, char const *field, char const *component,
                                        char const *grid, pak_event_type_t type, int put_idx,
                                        char const *datetime, int action, pak_trace_level_t level)
{
    if (PAK_UNLIKELY(!pak))
        return PAK_NOT_RECORDED;
    if (PAK_LIKELY(!pak->takes_events))
        return ignore(pak, component);
    return start(pak, field, component, grid, (int)type, put_idx, datetime, action, (int)level);
}

int pak_trace_start_setup(struct pak *pak, char const *name, pak_event_type_t type)
{
    return pak_trace_start_ex(pak, name, NULL, NULL, type, -1, NULL, -1, PAK_TRACE_LEVEL_COARSE);
}

static PAK_NOINLINE int start_and_remember(struct pak *pak, struct pak_event_memo *memo,
                                           struct pak_label const *label, char const *date)
{
    int const handle = start(pak, label->name->text, label->component->text, label->grid->text,
                             label->type, label->put_idx, date, -1, PAK_TRACE_LEVEL_COARSE);
    struct pak_thread *const thread = handle >= 0 ? pak_recorder_cached_thread(pak->serial) : NULL;
    if (thread)
        memo->entry = *pak_thread_label_entry(thread, label->name->text, label->grid->text,
                                              label->type, label->put_idx);
    memo->thread = thread && memo->entry.field ? thread : NULL;
    return handle < 0 ? PAK_NOT_RECORDED : handle;
}

int pak_start_exchange(struct pak *pak, struct pak_event_memo *memo, struct pak_label const *label,
                       union pak_date const *date)
{
    struct pak_thread *thread = NULL;
    if (PAK_UNLIKELY(!pak_recorder_fast_path_thread(pak->serial, &thread) ||
                     thread != memo->thread || !thread->open.free ||
                     memo->entry.label.type != label->type ||
                     memo->entry.label.put_idx != label->put_idx))
        return start_and_remember(pak, memo, label, date->copied.text);
    struct pak_open_event *const slot = describe(thread, &memo->entry, -1);
    slot->event.core.flags |= PAK_EVENT_HAS_DATE;
    pak_date_copy(&slot->event.date, date);
    return publish(thread, slot, pak_clock_read_counter);
}

PAK_INLINE void count_exchange(struct pak_thread *thread, struct pak_open_event const *slot,
                               pak_ticks_t duration)
{
    struct pak_event_core const *const core = &slot->event.core;
    pak_field_count(slot->field, &slot->event, duration);
    if (core->type != PAK_EVENT_TYPE_UPDATE && pak_action_moves_data(core->action))
        PAK_ADD(pak_timer_tree_counting(&thread->timers)->exchanges, duration);
}

/* Gives the event its action, and adds it to the totals. Returns an end that is not before its
 * start. */
PAK_INLINE pak_ticks_t conclude(struct pak_thread *thread, struct pak_open_event *slot, int action,
                                pak_ticks_t end)
{
    pak_ticks_t const begin = slot->event.core.start;
    end = end > begin ? end : begin;
    if (action >= 0) /* A racing reader gets the old word or the new. */
        slot->event.core.action = action;
    if (slot->field)
        count_exchange(thread, slot, end - begin);
    return end;
}

static PAK_NOINLINE int stop_slowly(struct pak *pak, int handle, int action)
{
    pak_ticks_t const end = pak_clock_now();
    struct pak_thread *thread = NULL;
    if (pak_recorder_attach(pak->recorder, &thread) == PAK_NOT_RECORDED)
        return 0;
    if (pak->handler && pak_forward_event_stop(pak, handle) && !pak->is_tracing)
        return 0;
    struct pak_open_event *const slot = thread ? pak_open_events_find(&thread->open, handle) : NULL;
    if (!slot)
        return pak_problem(&pak->plan.problems, PAK_ERR_HANDLE, "pak_trace_stop(%d)", handle);
    pak_thread_close(thread, slot, conclude(thread, slot, action, end));
    return 0;
}

PAK_INLINE int stop(struct pak *pak, int handle, int action)
{
    if (PAK_LIKELY(handle == PAK_NOT_RECORDED) || !pak)
        return 0;
    struct pak_thread *thread = NULL;
    struct pak_open_event *const slot = pak_recorder_fast_path_thread(pak->serial, &thread)
                                            ? pak_open_events_find(&thread->open, handle)
                                            : NULL;
    if (!slot || !pak_thread_ring_has_room(thread))
        return stop_slowly(pak, handle, action);
    pak_thread_finish(thread, slot, conclude(thread, slot, action, pak_clock_read_counter()));
    return 0;
}

PAK_LINE_ALIGNED int pak_trace_stop(struct pak *pak, int handle)
{
    return stop(pak, handle, -1);
}

PAK_LINE_ALIGNED int pak_trace_stop_as(struct pak *pak, int handle, int action)
{
    return stop(pak, handle, action);
}

int pak_record_step_mark(struct pak *pak, char const *datetime, pak_ticks_t time)
{
    struct pak_name const *const empty = pak->recorder->names.empty;
    struct pak_label label = {NULL, empty, empty, PAK_EVENT_TYPE_STEP, -1};
    struct pak_thread *thread = NULL;
    int status = pak_recorder_attach(pak->recorder, &thread);
    status = status ? status : pak_names_intern(&pak->recorder->names, "step", &label.name);
    status = status || thread->open.free ? status : pak_open_events_grow(&thread->open);
    if (status < 0)
        return pak_refuse(pak, status, "pak_step", datetime);

    struct pak_open_event *const slot = pak_open_events_claim(&thread->open);
    pak_thread_describe(thread, &slot->event.core, &label, -1);
    slot->event.core.start = time;
    if ((status = set_date(pak, &slot->event, datetime)) < 0)
        return pak_refuse(pak, status, "pak_step", datetime);
    pak_open_events_publish(&thread->open, slot);
    pak_thread_close(thread, slot, time);
    return 0;
}

/* With no MPI_Wtime to ask, now or in pak_new, the event is taken to have just ended. */
static pak_ns_t wtime_offset(struct pak const *pak, struct pak_thread *thread, pak_ns_t end)
{
    pak_ns_t const now = pak_clock_now_ns();
    if (now < thread->wtime_expiry)
        return thread->wtime_offset;
    if (!pak_wtime_measure_offset(&thread->wtime_offset) && thread->wtime_expiry == 0) {
        if (!pak->has_wtime_offset)
            return now - end;
        thread->wtime_offset = pak->wtime_offset;
    }
    thread->wtime_expiry = now + WTIME_OFFSET_LIFE;
    return thread->wtime_offset;
}

int pak_trace_record(struct pak *pak, char const *field, char const *component, char const *grid,
                     pak_event_type_t type, double tstart, double tend)
{
    if (!pak)
        return 0;
    if (!pak->is_tracing) {
        ignore(pak, component);
        return 0;
    }
    pak_ns_t begin = 0;
    pak_ns_t end = 0;
    if (!pak_seconds_to_ns(tstart, &begin) || !pak_seconds_to_ns(tend, &end) || end < begin)
        return pak_is_usable(pak)
                   ? pak_refuse(pak, PAK_ERR_ARGUMENT, "tstart and tend of pak_trace_record", field)
                   : 0;

    struct description const event = {field,     component, grid,
                                      (int)type, -1,        PAK_TRACE_LEVEL_COARSE};
    struct pak_thread *thread = NULL;
    struct pak_cached_label const *entry = NULL;
    int const status = admit(pak, &event, __func__, &thread, &entry);
    if (!entry)
        return status == PAK_NOT_RECORDED ? 0 : status;

    pak_ns_t const offset = wtime_offset(pak, thread, end);
    struct pak_open_event *const slot = describe(thread, entry, -1);
    slot->event.core.flags |= PAK_EVENT_IN_NS;
    slot->event.core.start = (pak_ticks_t)(begin + offset);
    pak_open_events_publish(&thread->open, slot);
    if (slot->field)
        count_exchange(thread, slot, pak_clock_ticks_in(end - begin));
    pak_thread_close(thread, slot, (pak_ticks_t)(end + offset));
    return 0;
}
