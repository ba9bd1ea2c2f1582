/* Calls whose places, times and bytes are known. test_sites.py finds a line by its comment. */
#include "program.h"

#include <pthread.h>
#include <time.h>
#include <unistd.h>

static double seconds_on(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static void late_rank(void)
{
    for (int step = 0; step < 10; step++) {
        usleep(rank == 1 ? 40000 : 0);
        MPI_Barrier(WORLD); /* after the uneven work */
        usleep(10000);
        MPI_Barrier(WORLD); /* after the even work */
    }
    usleep(50000);
}

static void *complete(void *request)
{
    MPI_Wait(request, MPI_STATUS_IGNORE);
    return NULL;
}

static void requests(void)
{
    int data[8] = {0};
    MPI_Request request;
    if (rank == 0) {
        MPI_Send_init(data, 2, MPI_INT, 1, 0, WORLD, &request);
        for (int i = 0; i < 3; i++) {
            MPI_Start(&request);
            complete(&request);
        }
        MPI_Request_free(&request);
        return;
    }
    for (int i = 0; i < 3; i++) {
        pthread_t thread;
        MPI_Irecv(data, 8, MPI_INT, 0, 0, WORLD, &request);
        CHECK(pthread_create(&thread, NULL, complete, &request) == 0);
        CHECK(pthread_join(thread, NULL) == 0);
    }
}

static void polls(void)
{
    int found = 0;
    if (rank == 0) {
        usleep(800000);
        MPI_Send(NULL, 0, MPI_INT, 1, 0, WORLD);
        return;
    }
    while (!found) {
        double const until = seconds_on(CLOCK_THREAD_CPUTIME_ID) + 0.002;
        while (argument_is("computing") && seconds_on(CLOCK_THREAD_CPUTIME_ID) < until)
            continue;
        if (argument_is("napping"))
            usleep(2000);
        MPI_Iprobe(0, 0, WORLD, &found, MPI_STATUS_IGNORE);
    }
    MPI_Recv(NULL, 0, MPI_INT, 0, 0, WORLD, MPI_STATUS_IGNORE);
}

static int call_from_callback(MPI_Comm comm, int key, void *value, void *state)
{
    (void)comm, (void)key, (void)value, (void)state;
    CHECK(MPI_Barrier(MPI_COMM_SELF) == MPI_SUCCESS);
    return MPI_SUCCESS;
}

static void callback_in_finalize(void)
{
    int key = MPI_KEYVAL_INVALID;
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, call_from_callback, &key, NULL);
    MPI_Comm_set_attr(MPI_COMM_SELF, key, NULL);
    usleep(200000);
}

#define FOUR_TIMES(call) ((void)(call), (void)(call), (void)(call), (void)(call))
#define SIXTEEN_TIMES(call) FOUR_TIMES(FOUR_TIMES(call))
#define SEND_NOWHERE MPI_Send(NULL, 0, MPI_INT, MPI_PROC_NULL, 0, WORLD)

static void send_from_512_sites(void)
{
    SIXTEEN_TIMES(SIXTEEN_TIMES(SEND_NOWHERE)); /* one line */
    SIXTEEN_TIMES(SIXTEEN_TIMES(SEND_NOWHERE));
    CHECK(true); /* a tail call would have the caller's line */
}

static void too_many(void)
{
    send_from_512_sites();
    FOUR_TIMES(SIXTEEN_TIMES(SIXTEEN_TIMES(MPI_Barrier(MPI_COMM_SELF))));
    CHECK(true);
}

/* As in a real model, most sites belong to the start-up. */
static void busy(void)
{
    if (argument_is("large"))
        send_from_512_sites();
    for (;;) {
        FOUR_TIMES(MPI_Barrier(MPI_COMM_SELF));
        if (argument_is("large"))
            SIXTEEN_TIMES(MPI_Barrier(MPI_COMM_SELF));
        usleep(200);
    }
}

static void stuck(void)
{
    MPI_Barrier(WORLD);
    if (rank == 1)
        pause();
    MPI_Recv(NULL, 0, MPI_INT, 1, 0, WORLD, MPI_STATUS_IGNORE); /* never ends */
    CHECK(false);
}

struct scenario const scenarios[] = {
    SCENARIO(late_rank), {"requests", requests, true},
    SCENARIO(polls),     SCENARIO(callback_in_finalize),
    SCENARIO(too_many),  SCENARIO(busy),
    SCENARIO(stuck),     {0},
};
