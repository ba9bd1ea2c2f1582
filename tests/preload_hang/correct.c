/* Correct programs, many of them close to a hang. Each runs until the test lets it end. */
#include "steps.h"

#include <pthread.h>

enum { STEPS_BETWEEN_CHECKS = 5, PAUSE_MS = 3 };

static int inbox[2];
static MPI_Request requests[2];
static char outgoing[BEYOND_EAGER], incoming[BEYOND_EAGER];
static MPI_Comm comm;
static MPI_Win window;
static MPI_File file;

static void repeat(void (*step)(void))
{
    while (goes_on(WORLD))
        for (int i = 0; i < STEPS_BETWEEN_CHECKS; i++)
            step();
}

/* A scenario that is one step, repeated. */
#define REPEATED(name)                                                                             \
    static void name##_step(void);                                                                 \
    static void name(void)                                                                         \
    {                                                                                              \
        repeat(name##_step);                                                                       \
    }                                                                                              \
    static void name##_step(void)

static void lag(int slow_rank)
{
    if (rank == slow_rank)
        compute(PAUSE_MS);
}

REPEATED(ping_pong)
{
    if (rank == 0)
        SEND(1, TAG, WORLD);
    RECV(partner(), TAG, WORLD);
    if (rank == 1)
        SEND(0, TAG, WORLD);
}

REPEATED(token_ring)
{
    if (rank != 0)
        RECV(left(), TAG, WORLD);
    compute(PAUSE_MS);
    SSEND(right(), TAG, WORLD);
    if (rank == 0)
        RECV(left(), TAG, WORLD);
}

REPEATED(big_transfers)
{
    MPI_Sendrecv(outgoing, BEYOND_EAGER, MPI_BYTE, right(), TAG, incoming, BEYOND_EAGER, MPI_BYTE,
                 left(), TAG, WORLD, MPI_STATUS_IGNORE);
}

REPEATED(big_collectives)
{
    MPI_Alltoall(outgoing, BEYOND_EAGER / size, MPI_BYTE, incoming, BEYOND_EAGER / size, MPI_BYTE,
                 WORLD);
}

REPEATED(imbalanced)
{
    compute(rank * rank * PAUSE_MS);
    MPI_Barrier(WORLD);
}

REPEATED(rotating_roots)
{
    for (int root = 0; root < size; root++) {
        lag(root);
        BCAST(root, WORLD);
    }
}

/* The leaves run ahead, so at any moment the ranks are in different collectives. */
REPEATED(leaves_run_ahead)
{
    lag(0);
    MPI_Reduce(&rank, inbox, 1, MPI_INT, MPI_SUM, 0, WORLD);
    MPI_Gather(&rank, 1, MPI_INT, incoming, 1, MPI_INT, 0, WORLD);
}

REPEATED(wildcard_server)
{
    lag(size - 1);
    if (rank != 0)
        SSEND(0, rank, WORLD);
    for (int i = 1; rank == 0 && i < size; i++)
        RECV(MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD);
}

REPEATED(wildcard_ring)
{
    MPI_Irecv(inbox, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &requests[0]);
    lag(1);
    SEND(right(), rank, WORLD);
    MPI_Wait(&requests[0], MPI_STATUS_IGNORE);
}

REPEATED(tags_out_of_order)
{
    MPI_Isend(&rank, 1, MPI_INT, partner(), OTHER_TAG, WORLD, &requests[0]);
    lag(0);
    MPI_Isend(&rank, 1, MPI_INT, partner(), TAG, WORLD, &requests[1]);
    RECV(partner(), TAG, WORLD);
    RECV(partner(), OTHER_TAG, WORLD);
    MPI_Waitall(2, requests, no_statuses);
}

static void start_halo(void)
{
    MPI_Irecv(&inbox[0], 1, MPI_INT, left(), TAG, WORLD, &requests[0]);
    MPI_Irecv(&inbox[1], 1, MPI_INT, right(), OTHER_TAG, WORLD, &requests[1]);
    lag(0);
    SEND(right(), TAG, WORLD);
    SEND(left(), OTHER_TAG, WORLD);
}

REPEATED(halo_wait_all)
{
    start_halo();
    MPI_Waitall(2, requests, no_statuses);
}

REPEATED(halo_wait_any)
{
    start_halo();
    for (int i = 0; i < 2; i++)
        MPI_Waitany(2, requests, &(int){0}, MPI_STATUS_IGNORE);
}

REPEATED(halo_polled)
{
    start_halo();
    for (int done = 0; !done; compute(1))
        MPI_Testall(2, requests, &done, no_statuses);
}

REPEATED(probes_polled)
{
    lag(0);
    SEND(right(), TAG, WORLD);
    for (int found = 0; !found;)
        MPI_Iprobe(MPI_ANY_SOURCE, TAG, WORLD, &found, MPI_STATUS_IGNORE);
    RECV(left(), TAG, WORLD);
}

REPEATED(matched_probes)
{
    MPI_Message message;
    lag(0);
    SEND(right(), TAG, WORLD);
    MPI_Mprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &message, MPI_STATUS_IGNORE);
    MPI_Mrecv(inbox, 1, MPI_INT, &message, MPI_STATUS_IGNORE);
}

REPEATED(cancelled_receives)
{
    MPI_Irecv(inbox, 1, MPI_INT, partner(), TAG, WORLD, &requests[0]);
    compute(PAUSE_MS);
    MPI_Cancel(&requests[0]);
    MPI_Wait(&requests[0], MPI_STATUS_IGNORE);
}

REPEATED(overlapped_collectives)
{
    MPI_Iallreduce(&rank, inbox, 1, MPI_INT, MPI_SUM, WORLD, &requests[0]);
    lag(1);
    MPI_Ibarrier(WORLD, &requests[1]);
    MPI_Wait(&requests[rank % 2], MPI_STATUS_IGNORE);
    MPI_Wait(&requests[1 - rank % 2], MPI_STATUS_IGNORE);
}

/* The halves' communicators have one parent and one seq, but different collectives. */
REPEATED(short_lived_halves)
{
    MPI_Comm half = split_world(rank % 2);
    lag(0);
    if (rank % 2)
        MPI_Barrier(half);
    else
        ALLREDUCE(half);
    MPI_Comm_free(&half);
}

static void start_and_wait(void)
{
    lag(0);
    MPI_Startall(2, requests);
    MPI_Waitall(2, requests, no_statuses);
}

static void persistent_ring(void)
{
    MPI_Recv_init(inbox, 1, MPI_INT, left(), TAG, WORLD, &requests[0]);
    MPI_Ssend_init(&rank, 1, MPI_INT, right(), TAG, WORLD, &requests[1]);
    repeat(start_and_wait);
}

/* Each member names the root differently, and rightly so. */
static void broadcast_to_first(void)
{
    int const roots[] = {0, MPI_ROOT, MPI_PROC_NULL};
    lag(1);
    BCAST(roots[rank], comm);
}

static void intercommunicator_roots(void)
{
    comm = bridge_from_first();
    repeat(broadcast_to_first);
}

static void put_and_fence(void)
{
    lag(1);
    MPI_Put(&rank, 1, MPI_INT, right(), 0, 1, MPI_INT, window);
    MPI_Win_fence(0, window);
}

static void fences(void)
{
    MPI_Win_allocate(sizeof(int), 1, MPI_INFO_NULL, WORLD, &(void *){NULL}, &window);
    MPI_Win_fence(0, window);
    repeat(put_and_fence);
    MPI_Win_free(&window);
}

static void write_together(void)
{
    lag(0);
    MPI_File_write_at_all(file, rank, outgoing, 1, MPI_BYTE, MPI_STATUS_IGNORE);
}

static void collective_output(void)
{
    MPI_File_open(WORLD, "output", MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL, &file);
    repeat(write_together);
    MPI_File_close(&file);
}

/* In the scenarios below, one wait lasts as long as ranks 0 and 1 work together. */
static void first_two_work(void)
{
    MPI_Comm part = split_world(rank < 2);
    while (rank < 2 && goes_on(part))
        compute(PAUSE_MS);
}

static void idle_chain(void)
{
    first_two_work();
    if (rank >= 2)
        RECV(left(), TAG, WORLD);
    if (rank >= 1 && rank < size - 1)
        SEND(right(), TAG, WORLD);
}

static void early_at_barrier(void)
{
    first_two_work();
    MPI_Barrier(WORLD);
}

static void early_at_finalize(void)
{
    first_two_work();
}

/* Ranks 2 and 3 wait for each other, until rank 0 releases the wildcard. */
static void cycle_with_busy_way_out(void)
{
    first_two_work();
    if (rank >= 2)
        RECV(rank == 2 ? MPI_ANY_SOURCE : 2, TAG, WORLD);
    if (rank % 2 == 0)
        SEND(rank == 0 ? 2 : 3, TAG, WORLD);
}

static void idle_poller(void)
{
    first_two_work();
    if (rank == 0)
        SEND(2, TAG, WORLD);
    if (rank != 2)
        return;
    MPI_Irecv(inbox, 1, MPI_INT, 0, TAG, WORLD, &requests[0]);
    for (int done = 0; !done; compute(1))
        MPI_Test(&requests[0], &done, MPI_STATUS_IGNORE);
}

static void *listen_for_stop(void *unused)
{
    RECV(partner(), TAG, WORLD);
    return unused;
}

/* The listeners wait for each other's rank, whose main thread works. */
static void listener_threads(void)
{
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, listen_for_stop, NULL) == 0);
    first_two_work();
    SEND(partner(), TAG, WORLD);
    pthread_join(thread, NULL);
}

/* Rank 0's second wait will be past the least threshold, but not ten times its first. */
static void slow_steps(void)
{
    for (int step = 0; step < 2; step++) {
        if (rank == 0) {
            SSEND(1, OTHER_TAG, WORLD);
            RECV(1, TAG, WORLD);
            continue;
        }
        RECV(0, OTHER_TAG, WORLD);
        if (step == 0)
            compute(700);
        else
            pause_for_test();
        SEND(0, TAG, WORLD);
    }
}

struct scenario const scenarios[] = {
    SCENARIO(ping_pong),
    SCENARIO(token_ring),
    SCENARIO(big_transfers),
    SCENARIO(big_collectives),
    SCENARIO(imbalanced),
    SCENARIO(rotating_roots),
    SCENARIO(leaves_run_ahead),
    SCENARIO(wildcard_server),
    SCENARIO(wildcard_ring),
    SCENARIO(tags_out_of_order),
    SCENARIO(halo_wait_all),
    SCENARIO(halo_wait_any),
    SCENARIO(halo_polled),
    SCENARIO(probes_polled),
    SCENARIO(matched_probes),
    SCENARIO(cancelled_receives),
    SCENARIO(overlapped_collectives),
    SCENARIO(short_lived_halves),
    SCENARIO(persistent_ring),
    SCENARIO(intercommunicator_roots),
    SCENARIO(fences),
    SCENARIO(collective_output),
    SCENARIO(idle_chain),
    SCENARIO(early_at_barrier),
    SCENARIO(early_at_finalize),
    SCENARIO(cycle_with_busy_way_out),
    SCENARIO(idle_poller),
    SCENARIO(slow_steps),
    {.name = "listener_threads", .run = listener_threads, .is_threaded = true},
    {0},
};
