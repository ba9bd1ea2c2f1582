/* Cycles of waits. test_hangs.py has each one's ranks and culprits. */
#include "steps.h"

#include <pthread.h>

static int inbox[2];

static void both_receive(void)
{
    RECV(partner(), TAG, WORLD); /* site: both_receive */
}

static void both_send_synchronously(void)
{
    SSEND(partner(), TAG, WORLD);
}

static void both_send_too_much(void)
{
    static char field[BEYOND_EAGER];
    MPI_Send(field, BEYOND_EAGER, MPI_BYTE, partner(), TAG, WORLD);
}

static void ring_of_receives(void)
{
    RECV(left(), TAG, WORLD);
}

static void queue_behind_cycle(void)
{
    if (rank == 3)
        MPI_Barrier(WORLD);
    else
        RECV(rank == 2 ? 0 : partner(), TAG, WORLD);
}

static void receive_from_self(void)
{
    RECV(1, TAG, WORLD);
}

static void wrong_tag(void)
{
    if (rank == 0)
        SSEND(1, OTHER_TAG, WORLD);
    else
        RECV(0, TAG, WORLD);
}

static void wrong_communicator(void)
{
    MPI_Comm copy = duplicate_world();
    if (rank == 0)
        SSEND(1, TAG, copy);
    else
        RECV(0, TAG, WORLD);
}

static void shift_the_wrong_way(void)
{
    MPI_Sendrecv(&rank, 1, MPI_INT, right(), TAG, inbox, 1, MPI_INT, right(), TAG, WORLD,
                 MPI_STATUS_IGNORE);
}

static void reply_forgotten_late(void)
{
    enum { STEPS = 200 };
    for (int step = 0;; step++) {
        if (rank == 0)
            SEND(1, TAG, WORLD);
        RECV(partner(), TAG, WORLD);
        if (rank == 1 && step != STEPS)
            SEND(0, TAG, WORLD);
    }
}

static void wait_before_send(void)
{
    MPI_Request request;
    MPI_Irecv(inbox, 1, MPI_INT, partner(), TAG, WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE); /* site: wait_before_send */
}

/* Rank 2 cannot release them, whatever it sends. */
static void wait_for_all(void)
{
    if (rank == 2)
        compute_for_ever();
    MPI_Request requests[2];
    MPI_Irecv(&inbox[0], 1, MPI_INT, 2, TAG, WORLD, &requests[0]);
    MPI_Irecv(&inbox[1], 1, MPI_INT, partner(), TAG, WORLD, &requests[1]);
    MPI_Waitall(2, requests, no_statuses);
}

static void wait_for_any(void)
{
    MPI_Request requests[2];
    MPI_Irecv(&inbox[0], 1, MPI_INT, left(), TAG, WORLD, &requests[0]);
    MPI_Irecv(&inbox[1], 1, MPI_INT, right(), TAG, WORLD, &requests[1]);
    /* NOLINTNEXTLINE(clang-analyzer-optin.mpi.MPI-Checker): it knows no MPI_Waitany */
    MPI_Waitany(2, requests, &(int){0}, MPI_STATUS_IGNORE);
}

static void all_wildcards(void)
{
    RECV(MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD);
}

static void wildcards_in_a_part(void)
{
    MPI_Comm part = split_world(rank == 0);
    if (rank == 0)
        compute_for_ever();
    RECV(MPI_ANY_SOURCE, TAG, part);
}

static void both_probe(void)
{
    MPI_Message message;
    if (rank == 0)
        MPI_Probe(1, TAG, WORLD, MPI_STATUS_IGNORE);
    else
        MPI_Mprobe(0, TAG, WORLD, &message, MPI_STATUS_IGNORE);
}

static void both_poll_requests(void)
{
    static MPI_Request request;
    MPI_Irecv(inbox, 1, MPI_INT, partner(), TAG, WORLD, &request);
    for (int done = 0; !done; compute(1))
        MPI_Test(&request, &done, MPI_STATUS_IGNORE);
}

static void both_poll_probes(void)
{
    for (int found = 0; !found;)
        MPI_Iprobe(partner(), TAG, WORLD, &found, MPI_STATUS_IGNORE);
}

static void persistent_send_not_started(void)
{
    static MPI_Request requests[2];
    MPI_Recv_init(inbox, 1, MPI_INT, partner(), TAG, WORLD, &requests[0]);
    MPI_Send_init(&rank, 1, MPI_INT, partner(), TAG, WORLD, &requests[1]);
    MPI_Start(&requests[0]);
    MPI_Waitall(2, requests, no_statuses);
}

static void renumbered_ranks(void)
{
    MPI_Comm reversed = reversed_world();
    RECV(rank == 2 ? 1 : 0, TAG, reversed);
}

static void across_intercommunicator(void)
{
    MPI_Comm bridge = bridge_from_first();
    RECV(rank == 0 ? 1 : 0, TAG, bridge);
}

/* Rank 1 wants a message that rank 0 sends only after the collective. */
static void leave_rank_1_behind(void)
{
    if (rank == 1)
        RECV(0, TAG, WORLD);
}

static void barrier_against_receive(void)
{
    leave_rank_1_behind();
    MPI_Barrier(WORLD);
}

static void nonblocking_collective(void)
{
    static MPI_Request request;
    leave_rank_1_behind();
    MPI_Iallreduce(&rank, inbox, 1, MPI_INT, MPI_SUM, WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void split_against_receive(void)
{
    leave_rank_1_behind();
    split_world(0);
}

static MPI_Win new_window(void)
{
    MPI_Win window;
    MPI_Win_allocate(sizeof(int), 1, MPI_INFO_NULL, WORLD, &(void *){NULL}, &window);
    return window;
}

static void fence_against_receive(void)
{
    MPI_Win window = new_window();
    leave_rank_1_behind();
    MPI_Win_fence(0, window);
}

static void exposure_against_receive(void)
{
    MPI_Win window = new_window();
    MPI_Group all, origin;
    leave_rank_1_behind();
    MPI_Comm_group(WORLD, &all);
    MPI_Group_incl(all, 1, &(int){1}, &origin);
    MPI_Win_post(origin, 0, window);
    MPI_Win_wait(window);
}

static void file_against_receive(void)
{
    MPI_File file;
    MPI_File_open(WORLD, "restart", MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL, &file);
    leave_rank_1_behind();
    MPI_File_set_size(file, BEYOND_EAGER);
}

static void barriers_in_opposite_order(void)
{
    MPI_Comm copy = duplicate_world();
    MPI_Barrier(rank == 0 ? WORLD : copy);
}

static void overlapping_communicators(void)
{
    MPI_Comm without[3];
    for (int absent = 0; absent < 3; absent++)
        without[absent] = split_world(rank == absent);
    ALLREDUCE(without[right()]);
}

static void beside_busy_servers(void)
{
    MPI_Comm part = split_world(rank / 2);
    while (rank >= 2 && goes_on(part))
        compute(2);
    RECV(partner(), TAG, WORLD);
}

static void *receive_other_tag(void *unused)
{
    RECV(partner(), OTHER_TAG, WORLD);
    return unused;
}

static void every_thread_receives(void)
{
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, receive_other_tag, NULL) == 0);
    RECV(partner(), TAG, WORLD);
}

struct scenario const scenarios[] = {
    SCENARIO(both_receive),
    SCENARIO(both_send_synchronously),
    SCENARIO(both_send_too_much),
    SCENARIO(ring_of_receives),
    SCENARIO(queue_behind_cycle),
    SCENARIO(receive_from_self),
    SCENARIO(wrong_tag),
    SCENARIO(wrong_communicator),
    SCENARIO(shift_the_wrong_way),
    SCENARIO(reply_forgotten_late),
    SCENARIO(wait_before_send),
    SCENARIO(wait_for_all),
    SCENARIO(wait_for_any),
    SCENARIO(all_wildcards),
    SCENARIO(wildcards_in_a_part),
    SCENARIO(both_probe),
    SCENARIO(both_poll_requests),
    SCENARIO(both_poll_probes),
    SCENARIO(persistent_send_not_started),
    SCENARIO(renumbered_ranks),
    SCENARIO(across_intercommunicator),
    SCENARIO(barrier_against_receive),
    SCENARIO(nonblocking_collective),
    SCENARIO(split_against_receive),
    SCENARIO(fence_against_receive),
    SCENARIO(exposure_against_receive),
    SCENARIO(file_against_receive),
    SCENARIO(barriers_in_opposite_order),
    SCENARIO(overlapping_communicators),
    SCENARIO(beside_busy_servers),
    {.name = "every_thread_receives", .run = every_thread_receives, .is_threaded = true},
    {0},
};
