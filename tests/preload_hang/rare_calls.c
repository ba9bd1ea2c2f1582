/* Hangs and errors in the less common corners of MPI. */
#include "steps.h"

#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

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

static void survive(int result)
{
    CHECK(result != MPI_SUCCESS);
    puts("survived");
    fflush(stdout);
}

static void err_after_setting_handler_of(MPI_Comm comm)
{
    MPI_Comm copy = duplicate_world();
    MPI_Win window = new_window();
    MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
    survive(SEND(99, TAG, comm));
    survive(MPI_Type_size(MPI_DATATYPE_NULL, &(int){0}));
    survive(SEND(99, TAG, copy));
    survive(SEND(99, TAG, MPI_COMM_SELF));
    survive(MPI_Win_unlock(0, window));
    MPI_Win_free(&window);
}

static void world_returns_errors(void)
{
    err_after_setting_handler_of(WORLD);
}

static void self_returns_errors(void)
{
    err_after_setting_handler_of(MPI_COMM_SELF);
}

static void type_is_invalid(void)
{
    MPI_Comm copy = duplicate_world();
    MPI_Comm_set_errhandler(copy, MPI_ERRORS_RETURN);
    survive(MPI_Bcast(&(int){0}, 1, MPI_Type_f2c(12345), 0, copy));
}

static void descriptors_are_closed(void)
{
    enum { MOST = 100 };
    MPI_Finalize();
    for (int fd = STDERR_FILENO + 1; fd < MOST; fd++)
        close(fd);
    for (int i = 0; i < MOST; i++) {
        char name[32];
        snprintf(name, sizeof name, "result.%d.%d", rank, i);
        CHECK(write(open(name, O_WRONLY | O_CREAT, 0666), "data", 4) == 4);
    }
    exit(0);
}

static void leave(int number)
{
    (void)number;
    _exit(0);
}

static void handler_interrupts_malloc(void)
{
    MPI_Finalize();
    signal(SIGALRM, leave);
    ualarm(10000, 0);
    for (;;) {
        void *volatile block = malloc(50000);
        free(block);
    }
}

/* NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker): they never complete */
static void many_requests_are_tested(void)
{
    enum { COUNT = 2000 };
    static int inboxes[COUNT];
    static MPI_Request requests[COUNT];
    static MPI_Status statuses[COUNT];
    for (int i = 0; i < COUNT; i++)
        MPI_Irecv(&inboxes[i], 1, MPI_INT, 1 - rank, TAG, WORLD, &requests[i]);
    for (;;)
        MPI_Testall(COUNT, requests, &(int){0}, statuses);
}
/* NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker) */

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
    SCENARIO(world_returns_errors),
    {.name = "self_returns_errors", .run = self_returns_errors, .is_threaded = true},
    SCENARIO(type_is_invalid),
    SCENARIO(descriptors_are_closed),
    SCENARIO(handler_interrupts_malloc),
    SCENARIO(many_requests_are_tested),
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
