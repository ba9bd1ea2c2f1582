/* The pak that the preload library makes, and that the model's first pak_new joins. */
#include "api/object.h"

#include "base/guard.h"

#include <errno.h>

/* The preloaded pak, until it is joined or MPI ends. */
static _Atomic(struct pak *) joinable;

struct pak *pak_preloaded_new(pak_ns_t began)
{
    struct pak_settings own;
    pak_settings_read(&own, false);
    if (!own.trace)
        return NULL;
    struct pak_preload const preload = {
        .component = own.component[0] ? own.component : program_invocation_short_name,
        .may_communicate = own.sync,
        .began = began,
    };
    struct pak *const pak = pak_create(MPI_COMM_WORLD, 0, &preload);
    if (pak && !pak->is_tracing) {
        pak_release(pak);
        return NULL;
    }
    atomic_store(&joinable, pak);
    return pak;
}

struct pak *pak_preloaded_reserve(void)
{
    struct pak *const pak = atomic_load(&joinable);
    return pak_is_usable(pak) ? atomic_exchange(&joinable, NULL) : NULL;
}

void pak_preloaded_unreserve(struct pak *pak)
{
    if (pak)
        atomic_store(&joinable, pak);
}

void pak_preloaded_prepare_for_finalize(struct pak *pak)
{
    struct pak_guard guard;
    pak_guard_enter(&guard);
    atomic_store(&joinable, NULL);
    if (pak->launch_group.comm != MPI_COMM_NULL)
        pak_report_on(pak, &pak->launch_group, stderr, NULL);
    pak_group_leave(&pak->launch_group);
    /* A rank that is killed while it waits for the others has then lost nothing. */
    pak_flush_trace(pak);
    pak_guard_leave(&guard);
}

void pak_preloaded_release(struct pak *pak)
{
    struct pak_guard guard;
    pak_guard_enter(&guard);
    pak_release(pak);
    pak_guard_leave(&guard);
}

void pak_preloaded_abort(struct pak *pak, int code)
{
    struct pak_guard guard;
    pak_guard_enter(&guard);
    if (pak->output)
        pak_output_end(pak->output, PAK_STATE_ABORTED, code < 0 ? code & 0xFF : code);
    pak_guard_leave(&guard);
}
