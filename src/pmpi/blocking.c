/* The calls that finish their own work before they return. */
#include "pmpi/requests.h"

int pak_handle_blocking(struct pak_traced_call *traced)
{
    MPI_Status own_status;
    MPI_Status const *const status = pak_ensure_status(traced, &own_status);
    struct pak_operation operation;
    pak_operation_describe(traced, &operation);

    struct pak_open_event *const slot = pak_call_begin(traced, &operation.details);
    int const result = pak_mpi_call_next(traced->call);
    pak_ticks_t const end = pak_time_after(slot->event.core.start);
    pak_operation_conclude(traced, &operation, result, status);
    pak_call_end(traced, slot, &operation.details, end);
    pak_operation_release(&operation);
    return result;
}

/* The call's row is the sending half, and a MESSAGE row the receiving one. */
int pak_handle_sendrecv(struct pak_traced_call *traced)
{
    MPI_Status own_status;
    MPI_Status const *const status = pak_ensure_status(traced, &own_status);
    struct pak_operation send;
    pak_operation_describe(traced, &send);
    struct pak_operation receive = send;
    receive.details.role = PAK_ROLE_IRECV;
    receive.details.awaited_by = (int32_t)PAK_GET(traced->thread->number);
    pak_operation_address(&receive, pak_int_argument(traced, traced->function->source),
                          pak_int_argument(traced, traced->function->source + 1));
    bool const receives = receive.details.role != PAK_ROLE_NONE;

    pak_ticks_t const start = pak_clock_now();
    struct pak_open_event *const slot = pak_call_open(traced, &send.details, start);
    struct pak_event message;
    if (receives)
        pak_describe_message(traced, &message, traced->call->id, &receive.details, start);
    struct pak_open_event *const pending = receives ? pak_pending_open(&message) : NULL;
    pak_thread_notify(traced->thread);

    int const result = pak_mpi_call_next(traced->call);
    pak_ticks_t const end = pak_time_after(start);
    if (receives) {
        if (result == MPI_SUCCESS)
            pak_operation_resolve(&receive, status);
        else
            receive.details.role = PAK_ROLE_NONE;
        receive.details.later = message.core.end = end;
        pak_tracer_push(traced, traced->call->id, &message.core, &receive.details);
    }
    if (pending)
        pak_pending_close(pending);
    pak_operation_conclude(traced, &send, result, NULL);
    pak_call_end(traced, slot, &send.details, end);
    pak_operation_release(&send);
    return result;
}
