#include "intercept/mpi/life_cycle.h"

#include "api/object.h"
#include "base/guard.h"
#include "intercept/mpi/attach.h"
#include "intercept/mpi/pending.h"
#include "intercept/mpi/polls.h"
#include "intercept/mpi/probed_messages.h"
#include "intercept/mpi/requests.h"

static char const *const function_names[PAK_MPI_FUNCTION_COUNT] = {
#define X(Name, ...) "MPI_" #Name,
#define XC X
#include "intercept/mpi/functions.def"
};

static PAK_THREAD_LOCAL struct pak_traced_call *finalizing;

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

static bool prepare_tracer(struct pak *pak)
{
    int provided = MPI_THREAD_MULTIPLE;
    PMPI_Query_thread(&provided);
    pak_tracer.is_threaded = provided == MPI_THREAD_MULTIPLE;
    pak_tracer.recorder = pak->recorder;
    pak_tracer.record = pak->recorder->mpi;
    for (int id = 0; id < PAK_MPI_FUNCTION_COUNT; id++)
        if (pak_names_intern(&pak->recorder->names, function_names[id],
                             &pak_tracer.record->functions[id]) < 0)
            return false;
    return pak_comms_start() && stop_tracing_at_finalize();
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

/* The times are in nanoseconds, as there was no pak and no cycle counter when the call began. */
static void record_init(struct pak_traced_call *traced, pak_ns_t start, pak_ns_t end)
{
    struct pak_mpi_details const details = pak_details_of(traced);
    struct pak_event event;
    pak_describe_message(traced, &event, traced->call->id, &details, (pak_ticks_t)start);
    event.core.type = PAK_EVENT_TYPE_MPI;
    event.core.flags |= PAK_EVENT_IN_NS;
    event.core.end = (pak_ticks_t)end;
    pak_call_count(traced, pak_clock_ticks_in(end - start));
    pak_tracer_push(traced, traced->call->id, &event.core, &details);
    pak_thread_notify(traced->thread);
}

int pak_handle_init(struct pak_traced_call *traced)
{
    pak_ns_t const start = pak_ns_monotonic();
    int const result = pak_mpi_call_next(traced->call);
    pak_ns_t const end = pak_ns_monotonic();
    if (result != MPI_SUCCESS || pak_tracer.pak)
        return result;

    struct pak_guard guard;
    pak_guard_enter(&guard);
    struct pak *const pak = pak_preloaded_new(start);
    if (pak && prepare_tracer(pak)) {
        pak_tracer.pak = pak;
        if (pak_call_attach(traced)) {
            touch_ring(&traced->thread->ring);
            record_init(traced, start, end);
        }
    } else if (pak) {
        pak_problem(&pak->plan.problems, PAK_ERR_NO_MEMORY, "MPI calls cannot be traced");
    }
    pak_guard_leave(&guard);
    return result;
}

int pak_handle_finalize(struct pak_traced_call *traced)
{
    struct pak *const pak = pak_tracer.pak;
    struct pak_mpi_details const details = pak_details_of(traced);
    struct pak_open_event *const slot = pak_call_begin(traced, &details);
    finalizing = traced;
    int const result = pak_mpi_call_next(traced->call);
    finalizing = NULL;
    if (pak_tracer.pak) { /* a callback before ours has failed, and MPI may be gone */
        pak_tracer.pak = NULL;
        pak_preloaded_reserve(); /* so that nobody joins it */
    }
    pak_call_end(traced, slot, &details, pak_time_after(slot->event.core.start));
    pak_preloaded_release(pak);
    return result;
}

int pak_handle_abort(struct pak_traced_call *traced)
{
    struct pak_operation operation;
    pak_operation_describe(traced, &operation);
    struct pak_open_event *const slot = pak_call_begin(traced, &operation.details);
    pak_operation_release(&operation);
    pak_preloaded_abort(pak_tracer.pak, pak_int_argument(traced, 2));
    int const result = pak_mpi_call_next(traced->call);
    pak_call_end(traced, slot, &operation.details, pak_time_after(slot->event.core.start));
    return result;
}

/* A rank that has merely lost a peer also gets these errors, and must not be blamed. */
static bool may_be_network_error(int status)
{
#ifdef MPI_ERR_PROC_ABORTED
    if (status == MPI_ERR_PROC_ABORTED)
        return true;
#endif
#ifdef MPI_ERR_PROC_FAILED
    if (status == MPI_ERR_PROC_FAILED)
        return true;
#endif
    return status <= 0 || status == MPI_ERR_OTHER || status == MPI_ERR_INTERN ||
           status == MPI_ERR_UNKNOWN;
}

/* The call that has failed is still open, and so the files show it. */
int pak_handle_pmix_abort(struct pak_mpi_call *call)
{
    struct pak *const pak = pak_tracer.pak;
    int const status = (int)(intptr_t)call->arguments[0];
    if (may_be_network_error(status))
        pak_flush_trace(pak);
    else if (pak_is_usable(pak))
        pak_preloaded_abort(pak, status);
    return pak_mpi_call_next(call);
}
