#include "intercept/mpi/life_cycle.h"

#include "api/object.h"
#include "base/guard.h"
#include "intercept/mpi/attach.h"
#include "intercept/mpi/fatal_errors.h"
#include "intercept/mpi/polls.h"
#include "intercept/mpi/probed_messages.h"
#include "intercept/mpi/requests.h"

static char const *const function_names[PAK_MPI_FUNCTION_COUNT] = {
#define X(Name, ...) "MPI_" #Name,
#define XC X
#include "intercept/mpi/functions.def"
};

static PAK_THREAD_LOCAL struct pak_traced_call *finalizing;

PAK_THREAD_LOCAL struct pak_init_listener *pak_init_listener;

static void dispose(struct pak_handle *handle, void *traced)
{
    if (handle->kind == PAK_OBJECT_REQUEST)
        pak_request_dispose(traced, pak_request_of(handle));
    else if (handle->kind == PAK_OBJECT_MESSAGE)
        pak_probed_message_dispose(handle);
    else
        pak_comm_release(PAK_CONTAINER_OF(handle, struct pak_comm, handle));
}

/* MPI_Finalize begins by deleting the attributes of MPI_COMM_SELF, newest first. So this comes
 * after the model's callbacks, which may still communicate, and while MPI is still usable. */
static int stop_tracing(MPI_Comm comm, int key, void *value, void *state)
{
    (void)comm, (void)key, (void)value, (void)state;
    struct pak *const pak = pak_tracer.pak;
    if (!finalizing)
        return MPI_SUCCESS;
    if (pak_poll_loop.event)
        pak_poll_loop_end(finalizing);
    pak_handles_clear(dispose, finalizing);
    pak_requests_stop();
    pak_probed_messages_stop();
    pak_comms_stop();
    pak_fatal_errors_stop();
    pak_tracer.pak = NULL;
    pak_preloaded_prepare_for_finalize(pak);
    return MPI_SUCCESS;
}

static bool stop_tracing_at_finalize(void)
{
    int key = MPI_KEYVAL_INVALID;
    return PMPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, stop_tracing, &key, NULL) ==
               MPI_SUCCESS &&
           PMPI_Comm_set_attr(MPI_COMM_SELF, key, NULL) == MPI_SUCCESS &&
           PMPI_Comm_free_keyval(&key) == MPI_SUCCESS;
}

/* Its times are in nanoseconds, as there was no cycle counter when the call began. Returns NULL
 * without memory. */
static struct pak_open_event *open_init(struct pak_traced_call *traced, struct pak *pak,
                                        pak_ns_t start)
{
    pak_tracer.recorder = pak->recorder;
    pak_tracer.record = pak->recorder->mpi;
    for (int id = 0; id < PAK_MPI_FUNCTION_COUNT; id++)
        if (pak_names_intern(&pak->recorder->names, function_names[id],
                             &pak_tracer.record->functions[id]) < 0)
            return NULL;
    if (!pak_call_attach(traced))
        return NULL;
    struct pak_mpi_details const details = pak_details_of(traced);
    struct pak_open_event *const slot = pak_open_events_claim(&traced->thread->open);
    pak_describe_event(traced->thread, &slot->event, PAK_EVENT_TYPE_MPI, traced->call->id, &details,
                       (pak_ticks_t)start);
    slot->event.core.flags |= PAK_EVENT_IN_NS;
    pak_open_events_publish(&traced->thread->open, slot);
    return slot;
}

static void close_init(struct pak_traced_call *traced, struct pak_open_event *slot, pak_ns_t end)
{
    pak_ticks_t const since = pak_clock_ticks_in(pak_ns_monotonic() - end);
    pak_ticks_t const duration = pak_clock_ticks_in(end - (pak_ns_t)slot->event.core.start);
    pak_ticks_t const ended = pak_clock_now() - since;
    pak_call_count(traced, ended - duration, ended);
    struct pak_event_core core = slot->event.core;
    core.end = (pak_ticks_t)end;
    pak_tracer_push(traced, &traced->site->bytes, &core, &slot->event.mpi);
    pak_open_events_release(&traced->thread->open, slot);
    pak_thread_notify(traced->thread);
}

/* The first use of a page takes microseconds, for which the rank's neighbours wait too. So the
 * pages of a ring of the usual size are touched before the model's first step. */
static void touch_ring(struct pak_ring const *ring)
{
    enum { MOST_SLOTS = 8192, SLOTS_PER_PAGE = 4096 / sizeof(struct pak_event) };
    ptrdiff_t const unused = ring->slots_end - ring->next;
    for (ptrdiff_t i = 0; i < unused && i < MOST_SLOTS; i += SLOTS_PER_PAGE)
        ring->next[i].core.flags = 0;
}

static void start_tracing(struct pak_traced_call *traced, struct pak *pak,
                          struct pak_open_event *init, pak_ns_t end)
{
    int provided = MPI_THREAD_MULTIPLE;
    PMPI_Query_thread(&provided);
    pak_tracer.is_threaded = provided == MPI_THREAD_MULTIPLE;
    pak->started = end;
    PAK_SET(pak->recorder->mpi->init_ended, end);
    if (init)
        close_init(traced, init, end);
    if (!init || !pak_comms_start() || !stop_tracing_at_finalize()) {
        pak_problem(&pak->plan.problems, PAK_ERR_NO_MEMORY, "MPI calls cannot be traced");
        return;
    }
    pak_fatal_errors_start();
    touch_ring(&traced->thread->ring);
    pak_tracer.pak = pak;
    if (pak_init_listener)
        pak_init_listener->tracing_starts(pak_init_listener);
    pak_point_out_unseen_coupler();
    /* The rank may be killed before its next write, and must not seem to be in MPI_Init. */
    if (pak->output)
        pak_output_follow_totals(pak->output);
}

int pak_handle_init(struct pak_traced_call *traced)
{
    static atomic_flag was_called = ATOMIC_FLAG_INIT;
    if (atomic_flag_test_and_set(&was_called))
        return pak_call_next(traced);
    pak_ns_t const start = pak_ns_monotonic();
    struct pak_guard guard;
    pak_guard_enter(&guard);
    struct pak *const early = pak_preloaded_before_init(start);
    uint64_t const early_serial = early ? early->serial : 0;
    struct pak_open_event *init = early ? open_init(traced, early, start) : NULL;
    if (init && early->output)
        pak_output_follow_totals(early->output);
    pak_guard_leave(&guard);

    int const result = pak_call_next(traced);
    pak_ns_t const end = pak_ns_monotonic();

    pak_guard_enter(&guard);
    struct pak *const pak = result == MPI_SUCCESS ? pak_preloaded_after_init(early, start) : NULL;
    if (pak && pak->serial != early_serial)
        init = open_init(traced, pak, start);
    if (pak)
        start_tracing(traced, pak, init, end);
    pak_guard_leave(&guard);
    return result;
}

int pak_handle_finalize(struct pak_traced_call *traced)
{
    struct pak *const pak = pak_tracer.pak;
    struct pak_mpi_details const details = pak_details_of(traced);
    PAK_SET(pak->recorder->mpi->finalize_began, pak_clock_now_ns());
    struct pak_open_event *const slot = pak_call_begin(traced, &details);
    finalizing = traced;
    int const result = pak_call_next(traced);
    finalizing = NULL;
    if (pak_tracer.pak) { /* a callback before ours has failed, and MPI may be gone */
        pak_tracer.pak = NULL;
        pak_preloaded_reserve(); /* so that nobody joins it */
    }
    pak_call_end(traced, slot, &details, pak_time_after(slot->event.core.start));
    pak_preloaded_after_finalize(pak);
    return result;
}

int pak_handle_abort(struct pak_traced_call *traced)
{
    struct pak_operation operation;
    pak_operation_describe(traced, &operation);
    struct pak_open_event *const slot = pak_call_begin(traced, &operation.details);
    pak_operation_release(&operation);
    pak_preloaded_abort(pak_tracer.pak, pak_int_argument(traced, 2), NULL);
    int const result = pak_call_next(traced);
    /* MPICH 5 may return before the launcher's kill comes. The event then stays open. */
    if (result != MPI_SUCCESS) {
        pak_call_end(traced, slot, &operation.details, pak_time_after(slot->event.core.start));
        pak_preloaded_resume(pak_tracer.pak);
    }
    return result;
}

int pak_handle_exit(struct pak_mpi_call *call)
{
    pak_save_at_abrupt_exit(*(int const *)call->arguments[0] & 0xFF);
    return MPI_SUCCESS;
}
