#include "intercept/mpi/operation.h"

#include "intercept/mpi/comm_entries.h"
#include "intercept/mpi/probed_messages.h"

static struct pak_comm *find_comm(struct pak_traced_call const *traced)
{
    struct pak_mpi_function const *const function = traced->function;
    void *const argument = pak_argument(traced, function->comm);
    if (PAK_UNLIKELY(function->frees))
        return pak_comm_take(function->object, pak_object_key(function->object, argument));
    if (PAK_UNLIKELY(function->object != PAK_OBJECT_COMM))
        return pak_comm_find(function->object, function->object == PAK_OBJECT_WINDOW
                                                   ? PAK_KEY_OF(PAK_AS_HANDLE(MPI_Win, argument))
                                                   : PAK_KEY_OF(PAK_AS_HANDLE(MPI_File, argument)));
    return pak_comm_of(PAK_AS_HANDLE(MPI_Comm, argument));
}

static int root_of(struct pak_traced_call const *traced, struct pak_comm *comm)
{
    int const root = pak_int_argument(traced, traced->function->peer);
    if (comm && comm->is_inter && root == MPI_ROOT)
        return pak_comm_world->rank;
    return pak_comm_world_rank(comm, root);
}

static int epoch_peer(struct pak_traced_call const *traced, struct pak_comm *window)
{
    struct pak_mpi_function const *const function = traced->function;
    if (!window)
        return PAK_NOT_GIVEN;
    if (function->group)
        window->epoch_peers[function->epoch] =
            pak_group_only_member(PAK_AS_HANDLE(MPI_Group, pak_argument(traced, function->group)));
    return window->epoch_peers[function->epoch];
}

void pak_operation_describe(struct pak_traced_call const *traced, struct pak_operation *operation)
{
    struct pak_mpi_function const *const function = traced->function;
    struct pak_mpi_details *const details = &operation->details;
    struct pak_comm *const comm = function->comm ? find_comm(traced) : NULL;
    pak_operation_begin(traced, operation, comm, function->role);

    if (function->tag)
        pak_operation_address(operation, pak_int_argument(traced, function->peer),
                              pak_int_argument(traced, function->tag));
    else if (function->peer)
        details->peer = root_of(traced, comm);
    else if (function->epoch)
        details->peer = epoch_peer(traced, comm);
    else if (function->message)
        pak_probed_message_take(pak_argument(traced, function->message), details);

    if (function->role != PAK_ROLE_COLLECTIVE)
        return;
    bool const is_comparable = function->has_equal_blocks && comm && !comm->is_inter;
    details->seq = pak_comm_begin_collective(
        comm, (struct pak_recent_collective){
                  pak_tracer.record->functions[traced->call->id], details->peer,
                  is_comparable ? pak_operation_bytes(traced, operation) : PAK_NOT_GIVEN});
}

struct pak_operation pak_operation_receiving_half(struct pak_traced_call const *traced,
                                                  struct pak_operation const *send)
{
    struct pak_operation receive = *send;
    receive.details.role = PAK_ROLE_IRECV;
    receive.details.bytes = PAK_NOT_GIVEN;
    pak_operation_address(&receive, pak_int_argument(traced, traced->function->source),
                          pak_int_argument(traced, traced->function->source + 1));
    return receive;
}

static int64_t sum_of_counts(struct pak_traced_call const *traced, int position, int first, int end)
{
    void const *const counts = pak_argument(traced, position);
    int64_t sum = 0;
    for (int i = first; i < end; i++)
        sum += traced->call->has_large_counts ? ((MPI_Count const *)counts)[i]
                                              : ((int const *)counts)[i];
    return sum;
}

static int64_t count_of(struct pak_traced_call const *traced, struct pak_comm const *comm,
                        bool is_in_place)
{
    struct pak_mpi_function const *const function = traced->function;
    int const position = is_in_place ? function->other_count : function->count;
    if (position)
        return pak_count_argument(traced, position);
    if (function->object == PAK_OBJECT_WINDOW)
        return 1;
    if (!comm)
        return 0;
    return function->blocks ? sum_of_counts(traced, function->blocks, comm->rank, comm->rank + 1)
                            : sum_of_counts(traced, function->counts, 0, comm->peer_count);
}

int64_t pak_operation_bytes(struct pak_traced_call const *traced,
                            struct pak_operation const *operation)
{
    struct pak_comm const *const comm = operation->comm;
    struct pak_mpi_function const *const function = traced->function;
    /* On the root's side of an intercommunicator, counts and types may be anything. So they may for
     * a window's MPI_PROC_NULL. */
    if ((function->role == PAK_ROLE_COLLECTIVE || function->object == PAK_OBJECT_WINDOW) &&
        (!comm || (function->peer && pak_int_argument(traced, function->peer) < 0)))
        return PAK_NOT_GIVEN;
    bool const is_in_place =
        function->buffer && pak_argument(traced, function->buffer) ==
                                MPI_IN_PLACE; /* NOLINT(performance-no-int-to-ptr) */
    int const type_at = is_in_place ? function->other_type : function->type;
    if (!type_at)
        return PAK_NOT_GIVEN;
    MPI_Datatype type = PAK_AS_HANDLE(MPI_Datatype, pak_argument(traced, type_at));
    return pak_type_bytes(traced, count_of(traced, comm, is_in_place), type,
                          operation->types_freed);
}

bool pak_error_is_refusal(int error)
{
    static int const classes[] = {MPI_ERR_ARG,     MPI_ERR_BUFFER, MPI_ERR_COMM,     MPI_ERR_COUNT,
                                  MPI_ERR_DIMS,    MPI_ERR_GROUP,  MPI_ERR_OP,       MPI_ERR_RANK,
                                  MPI_ERR_REQUEST, MPI_ERR_ROOT,   MPI_ERR_TOPOLOGY, MPI_ERR_TYPE};
    int error_class = MPI_ERR_UNKNOWN;
    PMPI_Error_class(error, &error_class);
    for (size_t i = 0; i < PAK_COUNT_OF(classes); i++)
        if (error_class == classes[i])
            return true;
    return false;
}

static void note_locks(struct pak_traced_call const *traced, struct pak_operation const *operation)
{
    struct pak_mpi_function const *const function = traced->function;
    struct pak_comm_entry *const entry = operation->comm ? operation->comm->entry : NULL;
    int const target = operation->details.peer;
    if (!entry || (function->peer && target < 0))
        return;
    if (function->kind == PAK_KIND_LOCK)
        pak_comm_entry_add_lock(
            entry, (struct pak_window_lock){target, function->peer && pak_int_argument(traced, 1) ==
                                                                          MPI_LOCK_EXCLUSIVE});
    else if (function->kind == PAK_KIND_UNLOCK)
        pak_comm_entry_remove_lock(entry, target);
}

void pak_operation_conclude(struct pak_traced_call const *traced, struct pak_operation *operation,
                            int result, MPI_Status const *status)
{
    struct pak_mpi_function const *const function = traced->function;
    struct pak_mpi_details *const details = &operation->details;
    if (PAK_UNLIKELY(result != MPI_SUCCESS) && details->seq >= 0 && pak_error_is_refusal(result) &&
        pak_comm_withdraw_collective(operation->comm, details->seq))
        details->seq = PAK_NOT_GIVEN;
    if (PAK_UNLIKELY(function->frees)) {
        (result == MPI_SUCCESS ? pak_comm_mark_freed : pak_comm_put_back)(operation->comm);
        operation->comm = NULL;
    }
    if (PAK_UNLIKELY(result != MPI_SUCCESS)) {
        /* A refused receive leaves its message to the next try. */
        if (function->message && function->role == PAK_ROLE_RECV && pak_error_is_refusal(result))
            pak_probed_message_put(pak_argument(traced, function->message), details);
        details->role = PAK_ROLE_NONE;
        return;
    }
    if (details->role == PAK_ROLE_NONE && function->role != PAK_ROLE_NONE) /* MPI_PROC_NULL */
        return;

    if (status)
        pak_operation_resolve(operation, status);
    else if (function->type && function->role != PAK_ROLE_RECV)
        details->bytes = pak_operation_bytes(traced, operation);
    if (PAK_UNLIKELY(function->role == PAK_ROLE_SYNC))
        note_locks(traced, operation);
    if (PAK_UNLIKELY(function->created))
        pak_comm_note_created(traced, operation->comm, details->seq);
    if (PAK_UNLIKELY(function->message && function->role == PAK_ROLE_PROBE))
        pak_probed_message_put(pak_argument(traced, function->message), details);
}
