#include "intercept/coupler/adapter.h"

#include "api/object.h"
#include "base/guard.h"
#include "intercept/mpi/life_cycle.h"

#include <stdarg.h>

void pak_adapter_examine(struct pak_adapter *adapter, pak_symbol_finder *find)
{
    adapter->is_examined = true;
    for (struct pak_coupler_symbol const *each = adapter->symbols; each->symbol; each++) {
        void *const address = find(each->symbol);
        if (!address && each->is_needed) {
            pak_adapter_refuse(adapter, "it has no %s", each->symbol);
            return;
        }
        memcpy(each->variable, &address, sizeof address);
    }
    if (adapter->check_version)
        adapter->check_version();
}

void pak_adapter_refuse(struct pak_adapter *adapter, char const *reason, ...)
{
    va_list arguments;
    va_start(arguments, reason);
    (void)vsnprintf(adapter->refusal, sizeof adapter->refusal, reason, arguments);
    va_end(arguments);
}

void pak_adapter_explain(struct pak_adapter const *adapter)
{
    static _Atomic(struct pak_adapter const *) explained;
    if (!pak_is_usable(pak_tracer.pak) || PAK_GET(explained) == adapter)
        return;
    PAK_SET(explained, adapter);
    struct pak_guard guard;
    pak_guard_enter(&guard);
    char text[2 * PAK_REFUSAL_BYTES];
    (void)snprintf(text, sizeof text,
                   "this pak does not know this version of %s (%s), so only its MPI calls are "
                   "traced, and not its puts and gets",
                   adapter->name, adapter->refusal);
    pak_preloaded_log_once(pak_tracer.pak, text);
    pak_guard_leave(&guard);
}

struct setup {
    struct pak_init_listener listener;
    struct pak_coupler_function const *function;
    struct pak *pak; /* which outlasts MPI, unlike the tracer's pointer to it */
    int handle;
};

static void begin_setup(struct pak_init_listener *listener)
{
    struct setup *const setup = PAK_CONTAINER_OF(listener, struct setup, listener);
    struct pak_coupler_function const *const function = setup->function;
    setup->pak = pak_tracer.pak;
    setup->handle = pak_trace_start_setup(
        setup->pak, function->name ? function->name : function->symbol, function->type);
    if (setup->pak)
        PAK_SET(setup->pak->recorder->coupler, function->adapter->name);
}

void pak_coupler_set_up(struct pak_coupler_call *call)
{
    struct setup setup = {{begin_setup}, call->function, NULL, PAK_NOT_RECORDED};
    begin_setup(&setup.listener);
    pak_init_listener = setup.pak ? NULL : &setup.listener;
    pak_coupler_call_next(call);
    pak_init_listener = NULL;
    if (setup.handle >= 0)
        pak_trace_stop(setup.pak, setup.handle);
}

struct pak_name const *pak_coupler_intern(char const *text)
{
    struct pak_name const *name = NULL;
    int const status = pak_names_intern(&pak_tracer.pak->recorder->names, text, &name);
    if (status < 0)
        pak_refuse(pak_tracer.pak, status, "a coupler's name", text);
    return status < 0 ? NULL : name;
}

char const *pak_coupler_add_component(char const *name, int rank, int size)
{
    static struct pak_name const *first;
    struct pak *const pak = pak_tracer.pak;
    struct pak_name const *const component = pak_is_usable(pak) ? pak_coupler_intern(name) : NULL;
    if (!component)
        return NULL;
    if (!first && !pak->is_named_by_user) {
        bool const has_place = rank >= 0 && rank < size;
        pak_name_component(
            pak, PAK_NAMED_BY_COUPLER,
            (struct pak_component){component, has_place ? rank : -1, has_place ? size : -1});
    }
    first = first ? first : component;
    return component == first ? NULL : component->text;
}
