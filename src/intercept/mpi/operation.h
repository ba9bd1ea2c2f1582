/* An operation: what a call does, such as a send to some peer. It is worked out from the call's
 * arguments, and becomes the details of its row. Errors must arise where they would without
 * us, so of the arguments only a collective's datatype is looked at before the call accepts them.
 */
#ifndef PAK_INTERCEPT_MPI_OPERATION_H
#define PAK_INTERCEPT_MPI_OPERATION_H

#include "intercept/mpi/comms.h"
#include "intercept/mpi/datatypes.h"

struct pak_operation {
    struct pak_comm *comm; /* NULL if unknown */
    struct pak_mpi_details details;
    uint64_t types_freed; /* as the call began */
};

/* Sets what every operation has. pak_operation_describe begins with this. */
PAK_INLINE void pak_operation_begin(struct pak_traced_call const *traced,
                                    struct pak_operation *operation, struct pak_comm *comm,
                                    enum pak_role role)
{
    if (PAK_UNLIKELY(pak_tracer.is_threaded) && !traced->function->frees)
        pak_comm_hold(comm);
    operation->comm = comm;
    operation->types_freed = PAK_GET(pak_types_freed);
    operation->details = pak_details_of(traced);
    operation->details.role = (uint8_t)role;
    operation->details.comm = comm ? comm->id : PAK_NOT_GIVEN;
}

/* It is called before the call. A collective gets its sequence number here. */
void pak_operation_describe(struct pak_traced_call const *traced, struct pak_operation *operation);

/* Every operation ends with this. Until then it holds a reference to its communicator, which
 * another thread may free while the call lasts. */
PAK_INLINE void pak_operation_release(struct pak_operation const *operation)
{
    if (PAK_UNLIKELY(pak_tracer.is_threaded))
        pak_comm_release(operation->comm);
}

/* Sets the peer and tag of a send, a receive or a probe. */
PAK_INLINE void pak_operation_address(struct pak_operation *operation, int peer, int tag)
{
    struct pak_mpi_details *const details = &operation->details;
    details->peer =
        peer == MPI_ANY_SOURCE ? PAK_WILDCARD : pak_comm_world_rank(operation->comm, peer);
    details->tag = tag == MPI_ANY_TAG ? PAK_WILDCARD : tag < 0 ? PAK_NOT_GIVEN : tag;
    if (peer == MPI_PROC_NULL)
        details->role = PAK_ROLE_NONE;
}

/* For a call that both sends and receives. It shares the send's hold on the communicator. */
struct pak_operation pak_operation_receiving_half(struct pak_traced_call const *traced,
                                                  struct pak_operation const *send);

/* Notes, after the call, its bytes, and what it created, freed or matched. `status` is NULL
 * unless something has been received or probed. */
void pak_operation_conclude(struct pak_traced_call const *traced, struct pak_operation *operation,
                            int result, MPI_Status const *status);

/* Returns whether MPI rejected the call's arguments, and so did nothing. */
bool pak_error_is_refusal(int error);

/* Returns the bytes that a successful call's arguments describe: for a receive, its buffer's. */
int64_t pak_operation_bytes(struct pak_traced_call const *traced,
                            struct pak_operation const *operation);

PAK_INLINE int64_t pak_status_bytes(MPI_Status const *status)
{
#ifdef OPEN_MPI
    /* This is part of its ABI, and saves a call and a division on a message's arrival. */
    return (int64_t)status->_ucount;
#else
    int bytes = 0;
    PMPI_Get_count(status, MPI_BYTE, &bytes);
    MPI_Count many_bytes = bytes;
    if (PAK_UNLIKELY(bytes == MPI_UNDEFINED))
        PMPI_Get_elements_x(status, MPI_BYTE, &many_bytes);
    return many_bytes;
#endif
}

/* Resolves the wildcards of a receive or probe, and sets its bytes. */
PAK_INLINE void pak_operation_resolve(struct pak_operation *operation, MPI_Status const *status)
{
    struct pak_mpi_details *const details = &operation->details;
    if (details->peer == PAK_WILDCARD)
        details->peer = pak_comm_world_rank(operation->comm, status->MPI_SOURCE);
    if (details->tag == PAK_WILDCARD)
        details->tag = status->MPI_TAG;
    details->bytes = pak_status_bytes(status);
}

/* Returns the call's status argument, after putting `own` in the place of an ignored one. */
PAK_INLINE MPI_Status *pak_ensure_status(struct pak_traced_call const *traced, MPI_Status *own)
{
    if (!traced->function->status)
        return NULL;
    void **const argument = &traced->call->arguments[traced->function->status - 1];
    if (*argument == MPI_STATUS_IGNORE)
        *argument = own;
    return *argument;
}

#endif
