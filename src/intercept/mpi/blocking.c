#include "intercept/mpi/blocking.h"

#include "intercept/mpi/fatal_errors.h"
#include "intercept/mpi/operation.h"
#include "intercept/mpi/pending.h"

int pak_handle_blocking(struct pak_traced_call *traced)
{
    MPI_Status own_status;
    MPI_Status const *const status = pak_ensure_status(traced, &own_status);
    struct pak_operation operation;
    pak_operation_describe(traced, &operation);

    struct pak_open_event *const slot = pak_call_begin(traced, &operation.details);
    int const result = pak_call_next(traced);
    pak_ticks_t const end = pak_time_after(slot->event.core.start);
    pak_operation_conclude(traced, &operation, result, status);
    pak_call_end(traced, slot, &operation.details, end);
    pak_operation_release(&operation);
    return result;
}

/* The arguments that all blocking sends and MPI_Recv share. */
enum { COUNT = 2, TYPE, PEER, TAG, COMM, STATUS };

/* This does what pak_handle_blocking does, for the calls that add to a message's latency. Here the
 * compiler knows the arguments' places, and keeps the details out of memory. */
PAK_INLINE int transfer(struct pak_traced_call *given, bool is_send)
{
    if (PAK_UNLIKELY(pak_int_argument(given, PEER) == MPI_PROC_NULL))
        return pak_handle_blocking(given);
    struct pak_traced_call const copy = *given;
    struct pak_traced_call const *const traced = &copy;
    struct pak_thread *const thread = traced->thread;
    MPI_Status own_status;
    MPI_Status *status = pak_argument(traced, STATUS);
    if (!is_send && status == MPI_STATUS_IGNORE)
        status = &own_status;

    struct pak_operation operation;
    pak_operation_begin(traced, &operation,
                        pak_comm_of(PAK_AS_HANDLE(MPI_Comm, pak_argument(traced, COMM))),
                        is_send ? PAK_ROLE_SEND : PAK_ROLE_RECV);
    pak_operation_address(&operation, pak_int_argument(traced, PEER),
                          pak_int_argument(traced, TAG));
    struct pak_open_event *const slot = pak_call_begin(traced, &operation.details);
    void *const *const a = traced->call->arguments;
    int const result = pak_settle_error(
        traced->call, traced->call->next(a[0], a[1], a[2], a[3], a[4], a[5], status, NULL, NULL,
                                         NULL, NULL, NULL, NULL));
    pak_ticks_t const end = pak_time_after(slot->event.core.start);

    /* Reading the details back costs less than keeping them across the call. */
    struct pak_mpi_details *const details = &operation.details;
    *details = slot->event.mpi;
    if (PAK_UNLIKELY(result != MPI_SUCCESS))
        details->role = PAK_ROLE_NONE;
    else if (is_send)
        details->bytes = pak_type_bytes(traced, pak_count_argument(traced, COUNT),
                                        PAK_AS_HANDLE(MPI_Datatype, pak_argument(traced, TYPE)),
                                        operation.types_freed);
    else
        pak_operation_resolve(&operation, status);
    pak_operation_release(&operation);

    uint64_t const bytes = details->bytes > 0 ? (uint64_t)details->bytes : 0;
    pak_call_count(traced, slot->event.core.start, end);
    PAK_ADD(traced->site->bytes, bytes);
    if (PAK_LIKELY(result == MPI_SUCCESS))
        pak_count_message(traced, is_send, details, bytes);
    struct pak_event *const row = pak_claim_row(thread);
    *row = slot->event;
    row->core.end = end;
    row->mpi.peer = details->peer;
    row->mpi.tag = details->tag;
    row->mpi.bytes = details->bytes;
    row->mpi.role = details->role;
    pak_ring_push(&thread->ring);
    pak_open_events_release(&thread->open, slot);
    pak_thread_notify(thread);
    return result;
}

int pak_handle_send(struct pak_traced_call *traced)
{
    return transfer(traced, true);
}

int pak_handle_recv(struct pak_traced_call *traced)
{
    return transfer(traced, false);
}

/* The call's row is the sending half, and a MESSAGE row the receiving one. */
int pak_handle_sendrecv(struct pak_traced_call *traced)
{
    MPI_Status own_status = {0};
    MPI_Status const *const status = pak_ensure_status(traced, &own_status);
    struct pak_operation send;
    pak_operation_describe(traced, &send);
    struct pak_operation receive = pak_operation_receiving_half(traced, &send);
    receive.details.awaited_by = (int32_t)PAK_GET(traced->thread->number);
    bool const receives = receive.details.role != PAK_ROLE_NONE;

    pak_ticks_t const start = pak_clock_now();
    struct pak_open_event *const slot = pak_call_open(traced, &send.details, start);
    struct pak_event message;
    if (receives)
        pak_describe_message(traced, &message, traced->call->id, &receive.details, start);
    struct pak_open_event *const pending = receives ? pak_pending_open(&message, 0) : NULL;
    pak_thread_notify(traced->thread);

    int const result = pak_call_next(traced);
    pak_ticks_t const end = pak_time_after(start);
    if (receives) {
        if (result == MPI_SUCCESS)
            pak_operation_resolve(&receive, status);
        else
            receive.details.role = PAK_ROLE_NONE;
        receive.details.later = message.core.end = end;
        pak_tracer_push(traced, &traced->site->bytes, &message.core, &receive.details);
    }
    if (pending)
        pak_pending_close(pending);
    pak_operation_conclude(traced, &send, result, NULL);
    pak_call_end(traced, slot, &send.details, end);
    pak_operation_release(&send);
    return result;
}
