/* Code of the program's that MPI runs within a call, and that calls MPI itself. Two ranks. */
#include "program.h"

static int value;
static MPI_Request request;
static MPI_Comm inner;

static int free_inner(MPI_Comm comm, int key, void *attribute, void *state)
{
    (void)comm, (void)key, (void)attribute, (void)state;
    return MPI_Comm_free(&inner);
}

static int copy_inner(MPI_Comm comm, int key, void *state, void *from, void *to, int *is_copied)
{
    (void)comm, (void)key, (void)state;
    *(void **)to = from;
    *is_copied = 1;
    return MPI_Comm_dup(MPI_COMM_SELF, &inner);
}

/* As libraries keep a private communicator. */
static void private_communicator(void)
{
    int key = 0;
    MPI_Comm copy;
    MPI_Comm_create_keyval(copy_inner, free_inner, &key, NULL);
    MPI_Comm outer = reversed_world();
    MPI_Comm_set_attr(outer, key, NULL);
    MPI_Comm_dup(outer, &copy);
    MPI_Barrier(inner);
    MPI_Comm_free(&copy);
}

static int say_goodbye(MPI_Comm comm, int key, void *attribute, void *state)
{
    (void)comm, (void)key, (void)attribute, (void)state;
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    return MPI_Send(&value, 1, MPI_INT, 1, 2, WORLD);
}

/* Rank 1 cannot finalize before rank 0 has begun to. */
static void last_words(void)
{
    if (rank == 1) {
        MPI_Send(&value, 1, MPI_INT, 0, 1, WORLD);
        MPI_Recv(&value, 1, MPI_INT, 0, 2, WORLD, MPI_STATUS_IGNORE);
        return;
    }
    int key = 0;
    MPI_Irecv(&value, 1, MPI_INT, MPI_ANY_SOURCE, 1, WORLD, &request);
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, say_goodbye, &key, NULL);
    MPI_Comm_set_attr(MPI_COMM_SELF, key, NULL);
}

static int fail(MPI_Comm comm, int key, void *attribute, void *state)
{
    (void)comm, (void)key, (void)attribute, (void)state;
    return MPI_ERR_OTHER;
}

static void failing_last_words(void)
{
    int key = 0;
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, fail, &key, NULL);
    MPI_Comm_set_attr(MPI_COMM_SELF, key, NULL);
}

static void give_up(MPI_Comm *comm, int *code, ...)
{
    (void)code;
    MPI_Abort(*comm, 9);
}

static void handler_aborts(void)
{
    MPI_Errhandler handler;
    MPI_Comm_create_errhandler(give_up, &handler);
    MPI_Comm_set_errhandler(WORLD, handler);
    if (rank == 1)
        MPI_Send(&value, 1, MPI_INT, 99, 0, WORLD);
    pause_for_test();
}

static int query(void *state, MPI_Status *status)
{
    (void)state;
    MPI_Status_set_cancelled(status, 0);
    return MPI_Status_set_elements(status, MPI_BYTE, 0);
}

/* It waits for more requests than the call around it does. */
static int finish_inner(void *state)
{
    enum { MANY = 64 };
    (void)state;
    MPI_Request requests[MANY];
    for (int i = 0; i < MANY; i++)
        requests[i] = i == 0 ? request : MPI_REQUEST_NULL;
    return MPI_Waitall(MANY, requests, no_statuses);
}

static int cancel(void *state, int is_complete)
{
    (void)state, (void)is_complete;
    return MPI_SUCCESS;
}

static void generalized_request(void)
{
    int values[2] = {0};
    if (rank == 1) {
        MPI_Send(values, 1, MPI_INT, 0, 1, WORLD);
        MPI_Send(values, 2, MPI_INT, 0, 2, WORLD);
        return;
    }
    MPI_Request requests[2];
    MPI_Irecv(&value, 1, MPI_INT, MPI_ANY_SOURCE, 1, WORLD, &request);
    MPI_Grequest_start(query, finish_inner, cancel, NULL, &requests[0]);
    MPI_Irecv(values, 2, MPI_INT, MPI_ANY_SOURCE, 2, WORLD, &requests[1]);
    MPI_Grequest_complete(requests[0]);
    MPI_Waitall(2, requests, no_statuses);
}

struct scenario const scenarios[] = {
    SCENARIO(private_communicator), SCENARIO(last_words),          SCENARIO(failing_last_words),
    SCENARIO(handler_aborts),       SCENARIO(generalized_request), {0},
};
