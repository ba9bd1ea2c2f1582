#include "intercept/mpi/dispatch.h"

#include "base/guard.h"
#include "intercept/mpi/attach.h"
#include "intercept/mpi/blocking.h"
#include "intercept/mpi/datatypes.h"
#include "intercept/mpi/fatal_errors.h"
#include "intercept/mpi/life_cycle.h"
#include "intercept/mpi/model_handlers.h"
#include "intercept/mpi/polls.h"
#include "intercept/mpi/requests.h"
#include "intercept/mpi/waits.h"

_Static_assert((int)PAK_MPI_FUNCTION_COUNT <= (int)PAK_MAX_MPI_FUNCTIONS, "totals for each");

static struct pak_mpi_function const functions[PAK_MPI_FUNCTION_COUNT] = {
#define X(Name, lower_name, arguments, handler, ...)                                               \
    {.name = "MPI_" #Name, .handle = pak_handle_##handler, __VA_ARGS__},
#define XC X
#include "intercept/mpi/functions.def"
};

/* Ends the events that a call leaves open when its error handler throws a C++ exception. */
static PAK_COLD void end_abandoned_call(struct pak_traced_call const *traced, uint64_t started)
{
    struct pak_open_events *const open = &traced->thread->open;
    PAK_SET(traced->thread->mpi_caller_stack, 0);
    if (pak_poll_loop.event)
        pak_poll_loop_end(traced);
    for (uint32_t i = 0; i < PAK_GET(open->slot_count); i++) {
        struct pak_open_event *const slot = pak_open_events_slot(open, i);
        if (PAK_GET(slot->stamp) <= started || slot->event.core.type != PAK_EVENT_TYPE_MPI)
            continue;
        struct pak_mpi_details details = slot->event.mpi;
        details.role = PAK_ROLE_NONE;
        pak_call_end(traced, slot, &details, pak_time_after(slot->event.core.start));
    }
}

struct call_under_way {
    struct pak_traced_call traced;
    uint64_t started; /* the thread's count of events before the call */
    bool is_unfinished;
};

PAK_INLINE void leave(struct call_under_way const *under_way)
{
    if (PAK_UNLIKELY(under_way->is_unfinished) && pak_tracer.pak)
        end_abandoned_call(&under_way->traced, under_way->started);
    pak_is_inside_library = false;
}

static PAK_COLD int handle_metered(struct pak_traced_call *traced)
{
    struct pak_mpi_totals *const totals = traced->totals;
    PAK_SET(totals->calls_to_meter, PAK_GET(totals->calls_to_meter) - 1);
    _Atomic pak_ticks_t const *const ticks = &traced->site->ticks;
    pak_ticks_t const ticks_before = PAK_GET(*ticks);
    pak_ns_t const cpu_before = pak_ns_read(CLOCK_THREAD_CPUTIME_ID);
    int const result = traced->function->handle(traced);
    pak_ns_t const on_core = pak_ns_read(CLOCK_THREAD_CPUTIME_ID) - cpu_before;
    pak_ns_t const elapsed =
        pak_clock_scale(PAK_GET(*ticks) - ticks_before, pak_clock_mean_slope());
    PAK_SET(totals->off_core, PAK_GET(totals->off_core) + elapsed - on_core);
    return result;
}

PAK_INLINE int trace(struct pak_mpi_call *call)
{
    __attribute__((cleanup(leave))) struct call_under_way under_way = {
        .traced = {call, &functions[call->id], NULL, NULL, NULL}};
    struct pak_traced_call *const traced = &under_way.traced;
    int (*const handler)(struct pak_traced_call *) = traced->function->handle;

    pak_is_inside_library = true;
    if (PAK_UNLIKELY(!pak_tracer.pak))
        return handler == pak_handle_init ? handler(traced) : pak_mpi_call_next(call);
    if (PAK_UNLIKELY(!pak_call_attach(traced)))
        return pak_mpi_call_next(call);
    if (PAK_UNLIKELY(pak_poll_loop.event) && handler != pak_handle_test &&
        handler != pak_handle_poll)
        pak_poll_loop_end(traced);

    under_way.started = PAK_GET(traced->thread->open.started);
    under_way.is_unfinished = true;
    PAK_SET(traced->thread->mpi_caller_stack, (uintptr_t)call->stack);
    bool const is_metered = PAK_GET(traced->totals->calls_to_meter) > 0;
    int const result = PAK_UNLIKELY(is_metered) ? handle_metered(traced) : handler(traced);
    PAK_SET(traced->thread->mpi_caller_stack, 0);
    under_way.is_unfinished = false;
    return pak_result_for_model(call, result);
}

/* The site of the thread's innermost call, if that runs the callbacks of attributes. */
static PAK_THREAD_LOCAL void const *callback_site;

/* A call within a call is traced if a callback of the model's makes it, but not if MPI's own I/O
 * layer does. A callback that ends in a tail call leaves no return address of its own, so within
 * a function that runs callbacks any site counts. */
static bool is_from_callback(struct pak_mpi_call const *call)
{
    return pak_tracer.pak && !call->by_pmpi_name && call->id != PAK_MPI_Finalize &&
           (callback_site || call->id == PAK_MPI_Abort || pak_call_site_is_known(call->site));
}

/* The state of the call around a nested one, which is restored afterwards. */
struct outer_call {
    bool is_inside;
    void const *callback_site;
    struct pak_deferred_error error;
    struct pak_thread *thread;
    uintptr_t caller_stack;
    struct pak_mpi_totals *totals;
    struct pak_scratch scratch;
    pak_ticks_t last_end;
};

static void restore(struct outer_call const *outer)
{
    pak_is_inside_library = outer->is_inside;
    callback_site = outer->callback_site;
    pak_deferred_error = outer->error;
    if (outer->totals) {
        PAK_SET(outer->thread->mpi_caller_stack, outer->caller_stack);
        pak_free(outer->totals->scratch.memory);
        outer->totals->scratch = outer->scratch;
        outer->totals->last_end = outer->last_end;
    }
}

static PAK_NOINLINE int handle_with_nesting(struct pak_mpi_call *call)
{
    struct pak_traced_call traced = {call, &functions[call->id], NULL, NULL, NULL};
    if (!traced.function->has_no_row && pak_is_inside_library && !is_from_callback(call))
        return pak_mpi_call_next(call);

    __attribute__((cleanup(restore))) struct outer_call outer = {.is_inside = pak_is_inside_library,
                                                                 .callback_site = callback_site,
                                                                 .error = pak_deferred_error};
    pak_deferred_error.code = MPI_SUCCESS;
    if (traced.function->has_no_row)
        return pak_result_for_model(call, traced.function->handle(&traced));
    /* After a tail call the site lies in MPI's own library, which must not be noted as the model's.
     */
    if (callback_site && !pak_call_site_is_known(call->site))
        call->site = callback_site;
    if (pak_is_inside_library && pak_call_attach(&traced)) {
        outer.thread = traced.thread;
        outer.caller_stack = PAK_GET(traced.thread->mpi_caller_stack);
        outer.totals = traced.totals;
        outer.scratch = traced.totals->scratch;
        traced.totals->scratch = (struct pak_scratch){0};
        /* The computing that came before belongs to the outer call. */
        outer.last_end = traced.totals->last_end;
        traced.totals->last_end = PAK_NO_PREVIOUS_CALL;
    }
    callback_site = traced.function->runs_callbacks ? call->site : NULL;
    return trace(call);
}

static int handle(struct pak_mpi_call *call)
{
    if (PAK_UNLIKELY(call->id == PAK_EXIT))
        return pak_handle_exit(call);
    struct pak_mpi_function const *const function = &functions[call->id];
    bool const is_plain =
        !pak_is_inside_library && !function->runs_callbacks && !function->has_no_row;
    return PAK_LIKELY(is_plain) ? trace(call) : handle_with_nesting(call);
}

pak_mpi_handler *pak_private_mpi_handler(char const *version, int function_count)
{
    bool const matches =
        strcmp(version, PACKAGE_VERSION) == 0 && function_count == PAK_MPI_FUNCTION_COUNT;
    return matches ? handle : NULL;
}
