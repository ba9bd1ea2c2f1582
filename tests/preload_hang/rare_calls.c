/* Hangs and errors in the less common corners of MPI. */
#include "steps.h"

#include <pthread.h>

static MPI_Request request;

static MPI_Win new_window(void)
{
    MPI_Win window;
    MPI_Win_allocate(sizeof(int), 1, MPI_INFO_NULL, WORLD, &(void *){NULL}, &window);
    return window;
}

/* Each query gives a reference, and MPI would notice one that is freed too often. */
static void handlers_are_queried(void)
{
    MPI_Comm copy = duplicate_world();
    MPI_Win window = new_window();
    for (int i = 0; i < 100; i++) {
        MPI_Errhandler handlers[2];
        MPI_Comm_get_errhandler(copy, &handlers[0]);
        MPI_Win_get_errhandler(window, &handlers[1]);
        CHECK(handlers[0] == MPI_ERRORS_ARE_FATAL && handlers[1] == MPI_ERRORS_ARE_FATAL);
        MPI_Comm_set_errhandler(copy, MPI_ERRORS_RETURN);
        CHECK(SEND(99, TAG, copy) != MPI_SUCCESS);
        MPI_Comm_set_errhandler(copy, handlers[0]);
        MPI_Errhandler_free(&handlers[0]);
        MPI_Errhandler_free(&handlers[1]);
    }
    MPI_Win_free(&window);
    MPI_Comm_free(&copy);
}

static void handler_is_set_again(void)
{
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_ARE_FATAL);
    MPI_Barrier(WORLD);
    if (rank == 1)
        SEND(99, TAG, WORLD);
    MPI_Barrier(WORLD);
}

static void network_fails(void)
{
    MPI_Barrier(WORLD);
    if (rank == 1)
        MPI_Comm_call_errhandler(WORLD, MPI_ERR_INTERN);
    MPI_Barrier(WORLD);
}

static void put_is_out_of_range(void)
{
    MPI_Win window = new_window();
    MPI_Win_fence(0, window);
    if (rank == 1)
        MPI_Put(&rank, 1, MPI_INT, 99, 0, 1, MPI_INT, window);
    MPI_Win_fence(0, window);
}

/* The send returns once the message is in the buffer, from where only its sender can move it. */
static void buffered_send_needs_its_sender(void)
{
    static char message[BEYOND_EAGER], buffer[2 * BEYOND_EAGER];
    if (rank == 0)
        MPI_Recv(message, BEYOND_EAGER, MPI_BYTE, 1, TAG, WORLD, MPI_STATUS_IGNORE);
    MPI_Buffer_attach(buffer, sizeof buffer);
    MPI_Bsend(message, BEYOND_EAGER, MPI_BYTE, 0, TAG, WORLD);
    compute_for_ever();
}

static void on_two_threads(void *(*step)(void *))
{
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, step, NULL) == 0);
    compute(50);
    step(NULL);
}

static void *enter_barrier(void *unused)
{
    MPI_Barrier(WORLD);
    return unused;
}

static void two_threads_in_collectives(void)
{
    if (rank == 1)
        compute_for_ever();
    on_two_threads(enter_barrier);
}

/* NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker): these are wrong on purpose */
static void *wait_for_request(void *unused)
{
    MPI_Wait(&(MPI_Request){request}, MPI_STATUS_IGNORE);
    return unused;
}

static void start_receive(void)
{
    static int inbox;
    if (rank == 1)
        compute_for_ever();
    MPI_Irecv(&inbox, 1, MPI_INT, 1, TAG, WORLD, &request);
}
/* NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker) */

static void request_is_freed(void)
{
    start_receive();
    MPI_Request_free(&(MPI_Request){request});
    wait_for_request(NULL);
}

static void request_is_shared(void)
{
    start_receive();
    on_two_threads(wait_for_request);
    compute_for_ever();
}

/* Rank 1 holds locks too, but on another window and on another rank. */
static void lock_is_kept(void)
{
    MPI_Win window = new_window();
    MPI_Win other = new_window();
    if (rank == 1)
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, other);
    if (rank != 0)
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 2 - rank, 0, window);
    MPI_Barrier(WORLD);
    if (rank != 0)
        compute_for_ever();
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, window);
}

static void file_is_left(void)
{
    MPI_File file;
    MPI_File_open(WORLD, "restart.nc", MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL, &file);
    if (rank == 1)
        compute_for_ever();
    MPI_File_set_size(file, 1);
}

static void nobody_connects(void)
{
    char port[MPI_MAX_PORT_NAME];
    MPI_Open_port(MPI_INFO_NULL, port);
    MPI_Comm_accept(port, MPI_INFO_NULL, 0, WORLD, &(MPI_Comm){MPI_COMM_NULL});
}

static void one_disconnects(void)
{
    MPI_Comm copy = duplicate_world();
    if (rank == 1)
        compute_for_ever();
    MPI_Comm_disconnect(&copy);
}

struct scenario const scenarios[] = {
    SCENARIO(handlers_are_queried),
    SCENARIO(handler_is_set_again),
    SCENARIO(network_fails),
    SCENARIO(put_is_out_of_range),
    SCENARIO(buffered_send_needs_its_sender),
    {.name = "two_threads_in_collectives", .run = two_threads_in_collectives, .is_threaded = true},
    SCENARIO(request_is_freed),
    {.name = "request_is_shared", .run = request_is_shared, .is_threaded = true},
    SCENARIO(lock_is_kept),
    SCENARIO(file_is_left),
    SCENARIO(nobody_connects),
    SCENARIO(one_disconnects),
    {0},
};
