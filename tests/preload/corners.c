/* What the standard allows but few programs do. Two ranks. */
#include "program.h"

#include <pthread.h>
#include <stdio.h>

static int values[4];

static void return_errors(void)
{
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
}

static void refused_collective(void)
{
    return_errors();
    for (int i = 0; i < 9; i++)
        MPI_Barrier(WORLD);
    if (rank == 0)
        CHECK(MPI_Bcast(values, 1, MPI_INT, 99, WORLD) != MPI_SUCCESS);
    if (argument_is("retried"))
        MPI_Bcast(values, 1, MPI_INT, 1, WORLD);
}

static void refused_matched_receive(void)
{
    return_errors();
    if (rank == 1) {
        MPI_Send(values, 3, MPI_INT, 0, 3, WORLD);
        return;
    }
    MPI_Message message;
    MPI_Mprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &message, MPI_STATUS_IGNORE);
    CHECK(MPI_Mrecv(values, -1, MPI_INT, &message, MPI_STATUS_IGNORE) != MPI_SUCCESS);
    MPI_Mrecv(values, 3, MPI_INT, &message, MPI_STATUS_IGNORE);
}

/*
 * ARGUMENT names the function that finds the truncation. Open MPI's MPI_Waitall overlooks it in a
 * message that came before MPI_Start, so the sender waits for an empty one from the receiver.
 */
static void persistent_request_fails(void)
{
    return_errors();
    if (rank == 1) {
        MPI_Recv(NULL, 0, MPI_INT, 0, 1, WORLD, MPI_STATUS_IGNORE);
        MPI_Send(values, 2, MPI_INT, 0, 2, WORLD);
        return;
    }
    int index = 0;
    int done = 0;
    MPI_Status status;
    MPI_Request request;
    MPI_Recv_init(values, 1, MPI_INT, 1, 2, WORLD, &request);
    MPI_Start(&request);
    MPI_Send(NULL, 0, MPI_INT, 1, 1, WORLD);
    int const result = argument_is("MPI_Wait")      ? MPI_Wait(&request, &status)
                       : argument_is("MPI_Waitany") ? MPI_Waitany(1, &request, &index, &status)
                       : argument_is("MPI_Waitall")
                           ? MPI_Waitall(1, &request, &status)
                           : MPI_Waitsome(1, &request, &done, &index, &status);
    printf("%d %d\n", result != MPI_SUCCESS, request == MPI_REQUEST_NULL);
}

static int errors_handled;

static void count_error(MPI_Comm *comm, int *code, ...)
{
    (void)comm, (void)code;
    errors_handled++;
}

static void invalid_group(void)
{
    MPI_Errhandler handler;
    MPI_Win window;
    MPI_Win_allocate(sizeof values, 1, MPI_INFO_NULL, WORLD, &(void *){NULL}, &window);
    MPI_Win_set_errhandler(window, MPI_ERRORS_RETURN);
    MPI_Comm_create_errhandler(count_error, &handler);
    MPI_Comm_set_errhandler(WORLD, handler);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, handler);
    /* Open MPI does not check the group, but does the assertion. */
    CHECK(MPI_Win_start((MPI_Group)0, -1, window) != MPI_SUCCESS ||
          (!HANDLED_ERROR_IS_RETURNED && errors_handled > 0));
    printf("%d handled\n", errors_handled);
    MPI_Win_free(&window);
}

static void note_result(char const *call, int result)
{
    if (rank == 0)
        printf("%s: failed %d, handled %d\n", call, result != MPI_SUCCESS, errors_handled);
    fflush(stdout);
    errors_handled = 0;
}

/* ARGUMENT says which communicator gets the handler first. Under MPICH the rest then follow it. */
static void errors_are_counted(void)
{
    MPI_Errhandler handler;
    MPI_Comm copy;
    MPI_Comm_dup(WORLD, &copy);
    MPI_Comm_create_errhandler(count_error, &handler);
    MPI_Comm_set_errhandler(argument_is("self") ? MPI_COMM_SELF : WORLD, handler);
    MPI_Comm_set_errhandler(argument_is("copy") ? copy : WORLD, handler);
    MPI_Datatype const invalid = MPI_Type_f2c(12345);
    note_result("send", MPI_Send(values, 1, MPI_INT, 99, 0, WORLD));
    note_result("root", MPI_Bcast(values, 1, MPI_INT, 99, WORLD));
    note_result("null type", MPI_Bcast(values, 1, MPI_DATATYPE_NULL, 0, WORLD));
    note_result("null type of a send", MPI_Send(values, 1, MPI_DATATYPE_NULL, rank, 0, WORLD));
    note_result("invalid type", MPI_Bcast(values, 1, invalid, 0, WORLD));
    note_result("invalid type, nonblocking",
                MPI_Ibcast(values, 1, invalid, 0, WORLD, &(MPI_Request){MPI_REQUEST_NULL}));
    MPI_Request request;
    MPI_Irecv(values, 1, MPI_INT, 1 - rank, 0, WORLD, &request);
    MPI_Send(values + 1, 2, MPI_INT, 1 - rank, 0, WORLD);
    note_result("truncated", MPI_Waitall(1, &request, &(MPI_Status){0}));
    note_result("no communicator", MPI_Send(values, 1, MPI_INT, 0, 0, MPI_COMM_NULL));
    note_result("copy", MPI_Send(values, 1, MPI_INT, 99, 0, copy));
}

static int free_a_type(void)
{
    MPI_Datatype type;
    MPI_Type_dup(MPI_INT, &type);
    return MPI_Type_free(&type);
}

static void call_mpi_on_error(MPI_Comm *comm, int *code, ...)
{
    count_error(comm, code);
    CHECK(MPI_Send(values, 1, MPI_INT, MPI_PROC_NULL, 0, WORLD) == MPI_SUCCESS);
    CHECK(free_a_type() == MPI_SUCCESS);
}

static int fail_and_go_on(MPI_Comm comm, int key, void *attribute, void *state)
{
    (void)comm, (void)key, (void)attribute, (void)state;
    note_result("not traced", MPI_Cartdim_get(WORLD, &(int){0}));
    note_result("without a row", free_a_type());
    note_result("with a row", MPI_Send(values, 1, MPI_INT, MPI_PROC_NULL, 0, WORLD));
    return MPI_SUCCESS;
}

static void errors_around_nested_calls(void)
{
    int key = 0;
    MPI_Errhandler handler;
    MPI_Comm copy;
    MPI_Comm_create_errhandler(call_mpi_on_error, &handler);
    MPI_Comm_set_errhandler(WORLD, handler);
    note_result("no request", MPI_Irecv(values, 1, MPI_INT, 0, 0, WORLD, NULL));
    MPI_Comm_dup(WORLD, &copy);
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, fail_and_go_on, &key, NULL);
    MPI_Comm_set_attr(copy, key, NULL);
    note_result("around them", MPI_Comm_free(&copy));
}

static void datatype_handle_reused(void)
{
    for (int count = 1; count <= 3; count++) {
        MPI_Datatype type;
        MPI_Type_contiguous(count, MPI_INT, &type);
        MPI_Type_commit(&type);
        if (rank == 0)
            MPI_Send(values, 1, type, 1, count, WORLD);
        else
            MPI_Recv(values, 1, type, 0, count, WORLD, MPI_STATUS_IGNORE);
        MPI_Type_free(&type);
    }
}

static MPI_Comm doomed_comm;
static MPI_Datatype doomed_type;

static void *exchange(void *unused)
{
    MPI_Sendrecv(values, 1, doomed_type, 0, 2, &values[2], 2, MPI_INT, MPI_ANY_SOURCE, 2,
                 doomed_comm, MPI_STATUS_IGNORE);
    return unused;
}

/* One thread frees the datatype and the communicator of a call that another is still in. */
static void freed_during_the_call(void)
{
    doomed_comm = reversed_world();
    if (rank == 1) {
        MPI_Recv(values, 2, MPI_INT, 1, 2, doomed_comm, MPI_STATUS_IGNORE);
        MPI_Barrier(WORLD);
        MPI_Barrier(WORLD);
        MPI_Send(values, 2, MPI_INT, 1, 2, doomed_comm);
        MPI_Comm_free(&doomed_comm);
        return;
    }
    pthread_t thread;
    MPI_Type_contiguous(2, MPI_INT, &doomed_type);
    MPI_Type_commit(&doomed_type);
    CHECK(pthread_create(&thread, NULL, exchange, NULL) == 0);
    MPI_Barrier(WORLD);
    MPI_Type_free(&(MPI_Datatype){doomed_type});
    if (argument_is("communicator"))
        MPI_Comm_free(&(MPI_Comm){doomed_comm});
    MPI_Barrier(WORLD);
    CHECK(pthread_join(thread, NULL) == 0);
}

#if MPI_VERSION >= 4
static void session_beside_world(void)
{
    MPI_Session session;
    MPI_Group group;
    MPI_Comm comm;
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
    MPI_Group_from_session_pset(session, "mpi://WORLD", &group);
    MPI_Comm_create_from_group(group, "pak", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
    MPI_Barrier(comm);
    MPI_Comm child;
    MPI_Comm_split(comm, 0, 0, &child);
    MPI_Barrier(child);
    MPI_Comm_free(&child);
    MPI_Comm_free(&comm);
    MPI_Group_free(&group);
    MPI_Session_finalize(&session);
    MPI_Barrier(WORLD);
}
#endif

struct scenario const scenarios[] = {
    SCENARIO(refused_collective),
    SCENARIO(refused_matched_receive),
    SCENARIO(persistent_request_fails),
    SCENARIO(invalid_group),
    SCENARIO(errors_are_counted),
    SCENARIO(errors_around_nested_calls),
    SCENARIO(datatype_handle_reused),
    {"freed_during_the_call", freed_during_the_call, true},
#if MPI_VERSION >= 4
    SCENARIO(session_beside_world),
#endif
    {0},
};
