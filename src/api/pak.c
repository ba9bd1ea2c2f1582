/* The public calls that make, name, query and end a pak. */
#include "api/object.h"

#include "base/guard.h"
#include "base/lock.h"
#include "handlers/ranges.h"

char const *pak_version(void)
{
    return PACKAGE_VERSION;
}

struct pak *pak_new(MPI_Comm comm, int capacity)
{
    struct pak_guard guard;
    pak_guard_enter(&guard);
    bool const is_collective = comm != MPI_COMM_NULL;
    if (is_collective)
        pak_show_own_call_in_all(__func__);
    struct pak *const pak = pak_create(comm, capacity, NULL);
    if (is_collective)
        pak_show_own_call_in_all(NULL);
    pak_guard_leave(&guard);
    return pak;
}

void pak_show_own_call(struct pak *pak, char const *call)
{
    struct pak_own_collectives *const own = &pak->recorder->own_collectives;
    if (!pak->output || (!call && !PAK_GET(own->call)))
        return;
    PAK_SET(own->tid, pak_own_tid());
    PAK_SET(own->changed, pak_clock_now_ns());
    PAK_PUBLISH(own->call, call);
    pak_output_follow_totals(pak->output);
}

void pak_delete(struct pak *pak)
{
    if (!pak_is_usable(pak))
        return;
    struct pak_guard guard;
    pak_guard_enter(&guard);
    if (atomic_exchange(&pak->is_held_by_model, false)) {
        if (pak->handler)
            pak_ranges_end_all(pak->serial);
        pak_group_leave(&pak->group);
        pak_release(pak);
    } else {
        pak_flush_trace(pak);
    }
    pak_guard_leave(&guard);
}

int pak_refuse(struct pak *pak, int error, char const *function, char const *name)
{
    if (error == PAK_NOT_RECORDED)
        return error;
    atomic_fetch_add(&pak->recorder->refused, 1);
    return pak_problem(&pak->plan.problems, error, "%s(\"%.80s\")", function, name ? name : "");
}

void pak_name_component(struct pak *pak, enum pak_namer namer, struct pak_component component)
{
    if (!pak_component_give(&pak->recorder->component, namer, component))
        return;
    PAK_SET(pak->is_named, true);
    if (!pak->output)
        return;
    struct pak_guard guard;
    pak_guard_enter(&guard);
    pak_output_follow_component(pak->output);
    pak_guard_leave(&guard);
}

void pak_suggest_component(struct pak *pak, struct pak_name const *name)
{
    if (!PAK_GET(pak->is_named) && name->length > 0)
        pak_name_component(pak, PAK_NAMED_BY_EVENT, (struct pak_component){name, -1, -1});
}

void pak_set_component(struct pak *pak, char const *comp_name, int comp_rank, int comp_size)
{
    if (!pak_is_usable(pak))
        return;
    if (comp_rank < 0 || comp_rank >= comp_size) {
        pak_problem(&pak->plan.problems, PAK_ERR_ARGUMENT, "pak_set_component with rank %d of %d",
                    comp_rank, comp_size);
        return;
    }
    struct pak_component component = {NULL, comp_rank, comp_size};
    int const status = pak_names_intern(&pak->recorder->names, comp_name, &component.name);
    if (status < 0)
        pak_refuse(pak, status, __func__, comp_name);
    else
        pak_name_component(pak, PAK_NAMED_BY_MODEL, component);
}

int pak_declare_coupling(struct pak *pak, char const *source_component, char const *source_field,
                         int put_idx, char const *target_component, char const *target_field)
{
    if (!pak_trace_is_enabled(pak))
        return 0;
    struct pak_names *const names = &pak->recorder->names;
    struct pak_coupling coupling = {.put_idx = put_idx < 0 ? -1 : put_idx};
    int status = pak_names_intern(names, source_component, &coupling.source_component);
    status = status ? status : pak_names_intern(names, source_field, &coupling.source_field);
    status =
        status ? status : pak_names_intern(names, target_component, &coupling.target_component);
    status = status ? status : pak_names_intern(names, target_field, &coupling.target_field);
    status = status ? status : pak_declarations_add(&pak->recorder->couplings, &coupling);
    return status ? pak_refuse(pak, status, __func__, source_field) : 0;
}

int pak_flush_trace(struct pak *pak)
{
    if (!pak_is_usable(pak))
        return 0;
    if (!pak->output)
        return pak->settings.trace ? PAK_ERR_IO : 0;
    struct pak_guard guard;
    pak_guard_enter(&guard);
    int const status = pak_output_flush(pak->output);
    pak_guard_leave(&guard);
    return status;
}

int pak_trace_is_enabled(struct pak const *pak)
{
    return pak_is_usable(pak) && pak->is_tracing;
}

int pak_setup_trace_is_enabled(struct pak const *pak)
{
    return pak_trace_is_enabled(pak) && pak->settings.setup;
}

int pak_region_trace_is_enabled(struct pak const *pak, pak_trace_level_t level)
{
    return pak_trace_is_enabled(pak) && level >= PAK_TRACE_LEVEL_COARSE &&
           level <= pak->settings.level;
}

char const *pak_get_config_output_path(struct pak const *pak)
{
    return pak_is_usable(pak) && pak->config_path[0] ? pak->config_path : NULL;
}
