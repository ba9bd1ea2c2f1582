#include "intercept/coupler/field.h"

#include "base/memory.h"
#include "intercept/mpi/tracer.h"

struct pak_coupler_field *pak_coupler_field_define(struct pak_adapter *adapter, int id,
                                                   size_t bytes, char const *name,
                                                   char const *component)
{
    struct pak *const pak = pak_tracer.pak;
    if (!pak_is_usable(pak) || id < 0)
        return NULL;
    if (id > PAK_MAX_COUPLER_ID) {
        pak_refuse(pak, PAK_ERR_TOO_MANY_NAMES, adapter->name, name);
        return NULL;
    }
    if (!adapter->fields)
        adapter->fields =
            pak_allocate_zeroed(PAK_MAX_COUPLER_ID + 1, sizeof(struct pak_coupler_field *));
    struct pak_label const label = {pak_coupler_intern(name), pak_coupler_intern(component),
                                    pak->recorder->names.empty, PAK_EVENT_TYPE_PUT, -1};
    bool const is_named = label.name && label.component;
    struct pak_coupler_field *const field =
        adapter->fields && is_named ? pak_allocate_zeroed(1, bytes) : NULL;
    if (field)
        field->label = label;
    else if (is_named)
        pak_refuse(pak, PAK_ERR_NO_MEMORY, adapter->name, name);
    if (adapter->fields) {
        pak_free(adapter->fields[id]); /* A coupler that has started anew gives its ids again. */
        adapter->fields[id] = field;
        adapter->field_limit = id < adapter->field_limit ? adapter->field_limit : id + 1;
    }
    return field;
}

void pak_coupler_field_connect(struct pak_coupler_field *field,
                               struct pak_field_coupling const *coupling)
{
    bool const is_source = coupling->is_source;
    struct pak_label const *const own = &field->label;
    struct pak_name const *const far_component = pak_coupler_intern(coupling->far_component);
    struct pak_name const *const far_field = pak_coupler_intern(coupling->far_field);
    struct pak_coupling declared = {.source_component = is_source ? own->component : far_component,
                                    .source_field = is_source ? own->name : far_field,
                                    .target_component = is_source ? far_component : own->component,
                                    .target_field = is_source ? far_field : own->name,
                                    .put_idx = -1,
                                    .end = is_source ? PAK_END_SOURCE : PAK_END_TARGET,
                                    .entry = coupling->entry,
                                    .period = pak_coupler_intern(coupling->period),
                                    .source_lag = pak_coupler_intern(coupling->source_lag),
                                    .target_lag = pak_coupler_intern(coupling->target_lag)};
    if (is_source && field->target_count < PAK_MAX_PUT_TARGETS) {
        declared.put_idx = field->target_count++;
        field->targets[declared.put_idx].schedule = coupling->schedule;
    }
    if (!far_component || !far_field || !declared.period || !declared.source_lag ||
        !declared.target_lag)
        return;
    int const status = pak_declarations_add(&pak_tracer.pak->recorder->couplings, &declared);
    if (status < 0)
        pak_refuse(pak_tracer.pak, status, "a coupler's coupling", own->name->text);
}

/* A model that has its own events around the coupler's calls would have each transfer twice. */
static PAK_NOINLINE bool is_traced_by_model(struct pak *pak)
{
    struct pak_thread *const thread = pak_recorder_cached_thread(pak->serial);
    for (uint32_t i = 0; thread && i < PAK_GET(thread->open.slot_count); i++) {
        struct pak_open_event *const slot = pak_open_events_slot(&thread->open, i);
        if (PAK_GET(slot->stamp) != 0 && pak_event_type_is_exchange(slot->event.core.type))
            return true;
    }
    return false;
}

PAK_INLINE int start(struct pak *pak, struct pak_coupler_field *field, pak_event_type_t type,
                     int target)
{
    field->label.type = (int)type;
    field->label.put_idx = type == PAK_EVENT_TYPE_PUT && field->target_count > 1 ? target : -1;
    return pak_start_exchange(pak, &field->memo, &field->label, &field->date);
}

/* Returns whether any is due. */
static PAK_NOINLINE bool start_due_targets(struct pak *pak, struct pak_coupler_field *field)
{
    bool is_any_due = false;
    for (int i = 0; i < field->target_count; i++) {
        struct pak_put_target *const target = &field->targets[i];
        bool const is_due = pak_target_is_due(field, i);
        target->handle = is_due ? start(pak, field, PAK_EVENT_TYPE_PUT, i) : PAK_NOT_RECORDED;
        is_any_due |= is_due;
    }
    return is_any_due;
}

struct pak_exchange pak_exchange_begin(struct pak_coupler_field *field, pak_event_type_t type)
{
    struct pak *const pak = pak_tracer.pak;
    if (!pak || !field || (PAK_GET(pak->is_held_by_model) && is_traced_by_model(pak)))
        return (struct pak_exchange){.handle = PAK_NOT_RECORDED};
    if (type == PAK_EVENT_TYPE_PUT && field->target_count > 1 && start_due_targets(pak, field))
        return (struct pak_exchange){pak, field, PAK_NOT_RECORDED, true};
    return (struct pak_exchange){pak, field, start(pak, field, type, 0), false};
}

void pak_exchange_end(struct pak_exchange const *exchange, int action)
{
    pak_trace_stop_as(exchange->pak, exchange->handle, action);
    if (!exchange->is_for_each_target)
        return;
    /* The call has one action for all targets, so a schedule that is wholly known says more. */
    for (int i = exchange->field->target_count - 1; i >= 0; i--) {
        struct pak_put_target const *const target = &exchange->field->targets[i];
        pak_trace_stop_as(exchange->pak, target->handle,
                          target->schedule.end > 0 ? PAK_ACTION_COUPLING : action);
    }
}

void pak_exchange_note_put(struct pak_coupler_field *field, int target, int action)
{
    struct pak *const pak = pak_tracer.pak;
    pak_trace_stop_as(pak, start(pak, field, PAK_EVENT_TYPE_PUT, target), action);
}
