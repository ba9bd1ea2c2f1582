/* Hangs without a cycle: a rank computes, has left or dies, or collectives disagree. */
#include "steps.h"

#include <signal.h>

static int inbox[2];

static void sender_computes(void)
{
    if (rank == 1)
        compute_for_ever();
    RECV(1, TAG, WORLD);
}

static void receiver_computes(void)
{
    if (rank == 0)
        compute_for_ever();
    SSEND(0, TAG, WORLD);
}

static void chain_of_receives(void)
{
    if (rank == size - 1)
        compute_for_ever();
    RECV(right(), TAG, WORLD);
}

static void odd_ranks_miss_barrier(void)
{
    if (rank % 2)
        compute_for_ever();
    MPI_Barrier(WORLD);
}

static void root_computes(void)
{
    if (rank == 2)
        compute_for_ever();
    BCAST(2, WORLD);
}

/* Rank 1 will have the broadcast as soon as the root comes, and will then send. */
static void root_computes_and_another_is_late(void)
{
    if (rank == 2)
        compute_for_ever();
    if (rank == 0)
        RECV(1, TAG, WORLD);
    BCAST(2, WORLD);
}

/* Rank 1 needs rank 0, but not rank 2. */
static void scan_needs_only_lower_ranks(void)
{
    if (rank == 0)
        compute_for_ever();
    if (rank == 2)
        RECV(1, TAG, WORLD);
    MPI_Scan(&inbox[0], &inbox[1], 1, MPI_INT, MPI_SUM, WORLD);
}

static void sender_finalizes(void)
{
    if (rank == 0)
        RECV(1, TAG, WORLD);
}

static void one_iteration_short(void)
{
    for (int step = rank == 1; step < 20; step++)
        ALLREDUCE(WORLD);
}

static void buffered_wrong_tag(void)
{
    if (rank == 0)
        SEND(1, OTHER_TAG, WORLD);
    else
        RECV(0, TAG, WORLD);
}

static void sent_to_wrong_rank(void)
{
    if (rank == 0)
        SEND(2, TAG, WORLD);
    if (rank == 1)
        RECV(0, TAG, WORLD);
}

static void workers_have_left(void)
{
    if (rank != 0)
        SEND(0, TAG, WORLD);
    while (rank == 0)
        RECV(MPI_ANY_SOURCE, TAG, WORLD);
}

/* Ranks 0 and 1 form a cycle in these two, but rank 2 could release it. */
static void wildcard_has_a_way_out(void)
{
    if (rank == 2)
        compute_for_ever();
    RECV(rank == 0 ? MPI_ANY_SOURCE : 0, TAG, WORLD);
}

static void wait_any_has_a_way_out(void)
{
    static MPI_Request requests[2];
    if (rank == 2)
        compute_for_ever();
    MPI_Irecv(&inbox[0], 1, MPI_INT, partner(), TAG, WORLD, &requests[0]);
    MPI_Irecv(&inbox[1], 1, MPI_INT, 2, TAG, WORLD, &requests[1]);
    MPI_Waitany(2, requests, &(int){0}, MPI_STATUS_IGNORE);
}

/* Rank 1 has done its part. */
static void half_of_halo_arrives(void)
{
    static MPI_Request requests[2];
    if (rank == 1)
        SSEND(0, TAG, WORLD);
    if (rank != 0)
        compute_for_ever();
    MPI_Irecv(&inbox[0], 1, MPI_INT, 1, TAG, WORLD, &requests[0]);
    MPI_Irecv(&inbox[1], 1, MPI_INT, 2, TAG, WORLD, &requests[1]);
    MPI_Waitall(2, requests, no_statuses);
}

/* A request that nobody waits for is no wait, so this is no cycle. */
static void request_left_pending(void)
{
    static MPI_Request request;
    if (rank == 0)
        RECV(1, TAG, WORLD);
    MPI_Irecv(inbox, 1, MPI_INT, 0, TAG, WORLD, &request);
    compute_for_ever();
}

static void one_never_finalizes(void)
{
    if (rank == 1)
        compute_for_ever();
}

static void all_compute(void)
{
    MPI_Barrier(WORLD);
    compute_for_ever();
}

static void last_rank_calls_barrier(void)
{
    ALLREDUCE(WORLD);
    if (rank == size - 1)
        MPI_Barrier(WORLD);
    else
        ALLREDUCE(WORLD);
}

static void roots_differ(void)
{
    BCAST(rank == 0 ? 1 : 0, WORLD);
}

static void each_is_root(void)
{
    MPI_Gather(&rank, 1, MPI_INT, inbox, 1, MPI_INT, rank, WORLD);
}

static void blocking_meets_nonblocking(void)
{
    static MPI_Request request;
    if (rank != 1)
        MPI_Barrier(WORLD);
    MPI_Ibarrier(WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

/* A leaf of a reduction need not wait, so the culprit is no longer in the call. */
static void culprit_has_moved_on(void)
{
    if (rank == 2)
        MPI_Reduce(&rank, NULL, 1, MPI_INT, MPI_SUM, 0, WORLD);
    else
        MPI_Barrier(WORLD);
    compute_for_ever();
}

static void disagreement_in_a_part(void)
{
    MPI_Comm part = split_world(rank == 0);
    if (rank == 1)
        ALLREDUCE(part);
    MPI_Barrier(rank == 0 ? WORLD : part);
}

static void only_one_duplicates(void)
{
    if (rank == 0)
        duplicate_world();
    MPI_Barrier(WORLD);
}

static void sender_faults(void)
{
    MPI_Barrier(WORLD);
    if (rank == 1)
        raise(SIGSEGV);
    RECV(1, TAG, WORLD);
}

static void sender_aborts(void)
{
    MPI_Barrier(WORLD);
    if (rank == 1)
        MPI_Abort(WORLD, 3);
    RECV(1, TAG, WORLD);
}

struct scenario const scenarios[] = {
    SCENARIO(sender_computes),
    SCENARIO(receiver_computes),
    SCENARIO(chain_of_receives),
    SCENARIO(odd_ranks_miss_barrier),
    SCENARIO(root_computes),
    SCENARIO(root_computes_and_another_is_late),
    SCENARIO(scan_needs_only_lower_ranks),
    SCENARIO(sender_finalizes),
    SCENARIO(one_iteration_short),
    SCENARIO(buffered_wrong_tag),
    SCENARIO(sent_to_wrong_rank),
    SCENARIO(workers_have_left),
    SCENARIO(wildcard_has_a_way_out),
    SCENARIO(wait_any_has_a_way_out),
    SCENARIO(half_of_halo_arrives),
    SCENARIO(request_left_pending),
    SCENARIO(one_never_finalizes),
    SCENARIO(all_compute),
    SCENARIO(last_rank_calls_barrier),
    SCENARIO(roots_differ),
    SCENARIO(each_is_root),
    SCENARIO(blocking_meets_nonblocking),
    SCENARIO(culprit_has_moved_on),
    SCENARIO(disagreement_in_a_part),
    SCENARIO(only_one_duplicates),
    SCENARIO(sender_faults),
    SCENARIO(sender_aborts),
    {0},
};
