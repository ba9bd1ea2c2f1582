#include "intercept/mpi/tracer.h"

#include "api/object.h"
#include "base/guard.h"
#include "base/memory.h"
#include "intercept/mpi/polls.h"

_Static_assert((int)PAK_MPI_FUNCTION_COUNT <= (int)PAK_MAX_MPI_FUNCTIONS, "totals for each");

struct pak_tracer pak_tracer = {.lock = PTHREAD_MUTEX_INITIALIZER};

struct pak_mpi_function const pak_mpi_functions[PAK_MPI_FUNCTION_COUNT] = {
#define X(Name, lower_name, arguments, handler, ...)                                               \
    {.name = "MPI_" #Name, .handle = pak_handle_##handler, __VA_ARGS__},
#define XC X
#include "intercept/mpi/functions.def"
};

static PAK_COLD bool attach_slowly(struct pak_traced_call *traced)
{
    int status = pak_recorder_attach(pak_tracer.recorder, &traced->thread);
    struct pak_thread *const thread = traced->thread;
    if (status == 0 && !PAK_GET(thread->mpi))
        PAK_PUBLISH(thread->mpi, pak_allocate_zeroed(1, sizeof(struct pak_mpi_totals)));
    if (status == 0 && !(traced->totals = PAK_GET(thread->mpi)))
        status = PAK_ERR_NO_MEMORY;
    if (status == 0 && !thread->open.free)
        status = pak_open_events_grow(&thread->open);
    if (status < 0)
        pak_refuse(pak_tracer.pak, status, "tracing", traced->function->name);
    return status == 0;
}

PAK_INLINE bool attach(struct pak_traced_call *traced)
{
    traced->thread = pak_recorder_cached_thread(pak_tracer.recorder->serial);
    traced->totals = traced->thread ? PAK_GET(traced->thread->mpi) : NULL;
    if (PAK_UNLIKELY(!traced->totals || !traced->thread->open.free) && !attach_slowly(traced))
        return false;
    struct pak_mpi_totals *const totals = traced->totals;
    if (PAK_UNLIKELY((uintptr_t)traced->call->site - totals->code_begin >= totals->code_bytes))
        pak_note_call_site(totals, traced->call->site);
    return true;
}

bool pak_tracer_attach(struct pak_traced_call *traced)
{
    return attach(traced);
}

/* What a call leaves open when its error handler throws a C++ exception through us. */
static PAK_COLD void end_abandoned_call(struct pak_traced_call const *traced, uint64_t started)
{
    struct pak_open_events *const open = &traced->thread->open;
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
    pak_is_inside = false;
}

PAK_INLINE int trace(struct pak_mpi_call *call)
{
    __attribute__((cleanup(leave))) struct call_under_way under_way = {
        .traced = {call, &pak_mpi_functions[call->id], NULL, NULL}};
    struct pak_traced_call *const traced = &under_way.traced;
    int (*const handler)(struct pak_traced_call *) = traced->function->handle;

    pak_is_inside = true;
    if (PAK_UNLIKELY(!pak_tracer.pak))
        return handler == pak_handle_init ? handler(traced) : pak_mpi_call_next(call);
    if (PAK_UNLIKELY(!attach(traced)))
        return pak_mpi_call_next(call);
    if (PAK_UNLIKELY(pak_poll_loop.event) && handler != pak_handle_test &&
        handler != pak_handle_poll)
        pak_poll_loop_end(traced);

    under_way.started = PAK_GET(traced->thread->open.started);
    under_way.is_unfinished = true;
    int const result = handler(traced);
    under_way.is_unfinished = false;
    return result;
}

/* The site of the thread's innermost call, if that runs the callbacks of attributes. */
static PAK_THREAD_LOCAL void const *callback_site;

/* Of calls within a call, those of the model's callbacks count, unlike those of MPI's own I/O
 * layer. A callback that ends in a call leaves no return address of its own. */
static bool is_from_callback(struct pak_mpi_call const *call)
{
    return pak_tracer.pak && !call->by_pmpi_name && call->id != PAK_MPI_Finalize &&
           (callback_site || call->id == PAK_MPI_Abort || pak_call_site_is_known(call->site));
}

/* What a nested call sets aside for the one around it. */
struct surroundings {
    bool is_inside;
    void const *callback_site;
    struct pak_mpi_totals *totals;
    struct pak_scratch scratch;
};

static void restore(struct surroundings const *outer)
{
    pak_is_inside = outer->is_inside;
    callback_site = outer->callback_site;
    if (outer->totals) {
        free(outer->totals->scratch.memory);
        outer->totals->scratch = outer->scratch;
    }
}

static PAK_NOINLINE int handle_with_nesting(struct pak_mpi_call *call)
{
    struct pak_traced_call traced = {call, &pak_mpi_functions[call->id], NULL, NULL};
    if (traced.function->has_no_row)
        return traced.function->handle(&traced);
    if (pak_is_inside && !is_from_callback(call))
        return pak_mpi_call_next(call);

    __attribute__((cleanup(restore))) struct surroundings outer = {.is_inside = pak_is_inside,
                                                                   .callback_site = callback_site};
    /* Else MPI's own library might come to pass for the model's. */
    if (callback_site && !pak_call_site_is_known(call->site))
        call->site = callback_site;
    if (pak_is_inside && pak_tracer_attach(&traced)) {
        outer.totals = traced.totals;
        outer.scratch = traced.totals->scratch;
        traced.totals->scratch = (struct pak_scratch){0};
    }
    callback_site = traced.function->runs_callbacks ? call->site : NULL;
    return trace(call);
}

static int handle(struct pak_mpi_call *call)
{
    if (PAK_UNLIKELY(call->id == PAK_PMIX_ABORT))
        return pak_handle_pmix_abort(call);
    struct pak_mpi_function const *const function = &pak_mpi_functions[call->id];
    bool const is_plain = !pak_is_inside && !function->runs_callbacks && !function->has_no_row;
    return PAK_LIKELY(is_plain) ? trace(call) : handle_with_nesting(call);
}

pak_mpi_handler *pak_private_mpi_handler(char const *version, int function_count)
{
    bool const matches =
        strcmp(version, PACKAGE_VERSION) == 0 && function_count == PAK_MPI_FUNCTION_COUNT;
    return matches ? handle : NULL;
}

void pak_tracer_push(struct pak_traced_call const *traced, enum pak_mpi_function_id function,
                     struct pak_event_core const *core, struct pak_mpi_details const *details)
{
    struct pak_thread *const thread = traced->thread;
    uint64_t const bytes =
        details->bytes > 0 && details->role != PAK_ROLE_PROBE ? (uint64_t)details->bytes : 0;
    PAK_ADD(traced->totals->functions[function].bytes, bytes);
    bool const is_send = details->role == PAK_ROLE_SEND || details->role == PAK_ROLE_ISEND;
    if (is_send || details->role == PAK_ROLE_RECV || details->role == PAK_ROLE_IRECV)
        pak_count_message(traced, is_send, details, bytes);

    struct pak_event *const event = pak_claim_row(thread);
    event->core = *core;
    event->mpi = *details;
    pak_ring_push(&thread->ring);
}

void pak_call_end(struct pak_traced_call const *traced, struct pak_open_event *slot,
                  struct pak_mpi_details const *details, pak_ticks_t end)
{
    struct pak_event_core core = slot->event.core;
    core.end = end;
    pak_call_count(traced, end - core.start);
    pak_tracer_push(traced, traced->call->id, &core, details);
    pak_open_events_release(&traced->thread->open, slot);
    pak_thread_notify(traced->thread);
}

void *pak_scratch(struct pak_traced_call const *traced, size_t bytes)
{
    struct pak_scratch *const scratch = &traced->totals->scratch;
    if (PAK_UNLIKELY(bytes >= scratch->bytes)) {
        free(scratch->memory);
        scratch->memory = pak_allocate_zeroed(2, bytes + 1);
        scratch->bytes = scratch->memory ? 2 * (bytes + 1) : 0;
    }
    return scratch->memory;
}
