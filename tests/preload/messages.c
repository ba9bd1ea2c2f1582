/* Point-to-point calls on two ranks. A message with the tag N has N ints. */
#include "program.h"

#include <stdio.h>

enum { ROOM = 16 };

static int const out[ROOM] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16};
static int in[ROOM][ROOM];

static void check_received(int tag)
{
    CHECK(in[tag][tag - 1] == tag && in[tag][tag] == 0);
}

static void check_status(MPI_Status const *status, int source, int tag)
{
    int count = 0;
    MPI_Get_count(status, MPI_INT, &count);
    CHECK(status->MPI_SOURCE == source && status->MPI_TAG == tag && count == tag);
}

static void receive(int tag)
{
    MPI_Recv(in[tag], ROOM, MPI_INT, 0, tag, WORLD, MPI_STATUS_IGNORE);
    check_received(tag);
}

/* The other end of the four send modes, with the tags 1 to 4. A ready send needs its receive. */
static void receive_all_modes(void)
{
    MPI_Request ready;
    MPI_Irecv(in[4], ROOM, MPI_INT, 0, 4, WORLD, &ready);
    MPI_Barrier(WORLD);
    for (int tag = 1; tag <= 3; tag++)
        receive(tag);
    MPI_Wait(&ready, MPI_STATUS_IGNORE);
    check_received(4);
}

static void prepare_all_modes(void)
{
    static char buffer[4096];
    MPI_Buffer_attach(buffer, sizeof buffer);
    MPI_Barrier(WORLD);
}

static void blocking(void)
{
    if (rank == 1) {
        receive_all_modes();
        return;
    }
    prepare_all_modes();
    MPI_Send(out, 1, MPI_INT, 1, 1, WORLD);
    MPI_Ssend(out, 2, MPI_INT, 1, 2, WORLD);
    MPI_Bsend(out, 3, MPI_INT, 1, 3, WORLD);
    MPI_Rsend(out, 4, MPI_INT, 1, 4, WORLD);
}

static void nonblocking(void)
{
    if (rank == 1) {
        receive_all_modes();
        return;
    }
    MPI_Request requests[4];
    prepare_all_modes();
    MPI_Isend(out, 1, MPI_INT, 1, 1, WORLD, &requests[0]);
    MPI_Issend(out, 2, MPI_INT, 1, 2, WORLD, &requests[1]);
    MPI_Ibsend(out, 3, MPI_INT, 1, 3, WORLD, &requests[2]);
    MPI_Irsend(out, 4, MPI_INT, 1, 4, WORLD, &requests[3]);
    MPI_Waitall(4, requests, no_statuses);
}

static void persistent_sends(void)
{
    if (rank == 1) {
        receive_all_modes();
        return;
    }
    MPI_Request requests[4];
    prepare_all_modes();
    MPI_Send_init(out, 1, MPI_INT, 1, 1, WORLD, &requests[0]);
    MPI_Ssend_init(out, 2, MPI_INT, 1, 2, WORLD, &requests[1]);
    MPI_Bsend_init(out, 3, MPI_INT, 1, 3, WORLD, &requests[2]);
    MPI_Rsend_init(out, 4, MPI_INT, 1, 4, WORLD, &requests[3]);
    MPI_Startall(4, requests);
    MPI_Waitall(4, requests, no_statuses);
    for (int i = 0; i < 4; i++)
        MPI_Request_free(&requests[i]);
}

static void persistent_receive(void)
{
    if (rank == 0) {
        for (int tag = 1; tag <= 3; tag++)
            MPI_Send(out, tag, MPI_INT, 1, tag, WORLD);
        return;
    }
    MPI_Request request;
    MPI_Recv_init(in[0], ROOM, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &request);
    for (int tag = 1; tag <= 3; tag++) {
        MPI_Start(&request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        CHECK(request != MPI_REQUEST_NULL && in[0][tag - 1] == tag);
    }
    MPI_Wait(&request, MPI_STATUS_IGNORE); /* inactive, so no message */
    MPI_Request_free(&request);
}

static void exchanges(void)
{
    int const other = 1 - rank;
    MPI_Status status;
    MPI_Sendrecv(out, 1 + rank, MPI_INT, other, 1 + rank, in[0], ROOM, MPI_INT, MPI_ANY_SOURCE,
                 MPI_ANY_TAG, WORLD, &status);
    check_status(&status, other, 1 + other);
    int values[3] = {rank, rank, rank};
    MPI_Sendrecv_replace(values, 3, MPI_INT, other, 3, other, 3, WORLD, MPI_STATUS_IGNORE);
    CHECK(values[2] == other);
}

/* The communicator is freed while a receive on it is pending. */
static void wildcards(void)
{
    MPI_Comm reversed = reversed_world();
    if (rank == 0) {
        for (int tag = 1; tag <= 3; tag++)
            MPI_Send(out, tag, MPI_INT, 0, tag, reversed);
        MPI_Comm_free(&reversed);
        return;
    }
    MPI_Status status;
    MPI_Request request;
    MPI_Recv(in[1], ROOM, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, reversed, &status);
    check_status(&status, 1, 1);
    MPI_Recv(in[2], ROOM, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, reversed, MPI_STATUS_IGNORE);
    MPI_Irecv(in[3], ROOM, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, reversed, &request);
    MPI_Comm_free(&reversed);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    for (int tag = 1; tag <= 3; tag++)
        check_received(tag);
}

/* The second type is likely to get the first one's handle. */
static void derived_types(void)
{
    for (int tag = 2; tag <= 3; tag++) {
        MPI_Datatype strided;
        MPI_Type_vector(tag, 1, 2, MPI_INT, &strided);
        MPI_Type_commit(&strided);
        if (rank == 0)
            MPI_Send(out, 1, strided, 1, tag, WORLD);
        else
            MPI_Recv(in[tag], 2, strided, 0, tag, WORLD, MPI_STATUS_IGNORE);
        MPI_Type_free(&strided);
    }
}

static void probes(void)
{
    if (rank == 0) {
        for (int tag = 1; tag <= 4; tag++)
            MPI_Send(out, tag, MPI_INT, 1, tag, WORLD);
        return;
    }
    MPI_Status status;
    MPI_Message message;
    MPI_Request request;
    int polls[2] = {0, 0};
    MPI_Probe(MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &status);
    check_status(&status, 0, 1);
    receive(1);
    for (int found = 0; !found; polls[0]++)
        MPI_Iprobe(MPI_ANY_SOURCE, 2, WORLD, &found, MPI_STATUS_IGNORE);
    receive(2);
    MPI_Mprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &message, MPI_STATUS_IGNORE);
    MPI_Mrecv(in[3], ROOM, MPI_INT, &message, &status);
    check_status(&status, 0, 3);
    for (int found = 0; !found; polls[1]++)
        MPI_Improbe(0, MPI_ANY_TAG, WORLD, &found, &message, MPI_STATUS_IGNORE);
    MPI_Imrecv(in[4], ROOM, MPI_INT, &message, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    check_received(4);
    printf("%d %d\n", polls[0], polls[1]);
}

static void null_peer(void)
{
    MPI_Status status;
    MPI_Request requests[2];
    MPI_Send(out, 1, MPI_INT, MPI_PROC_NULL, 1, WORLD);
    MPI_Recv(in[0], 1, MPI_INT, MPI_PROC_NULL, 1, WORLD, &status);
    CHECK(status.MPI_SOURCE == MPI_PROC_NULL);
    MPI_Isend(out, 1, MPI_INT, MPI_PROC_NULL, 1, WORLD, &requests[0]);
    MPI_Irecv(in[0], 1, MPI_INT, MPI_PROC_NULL, 1, WORLD, &requests[1]);
    MPI_Waitall(2, requests, no_statuses);
    MPI_Sendrecv(out, 1, MPI_INT, rank == 0 ? 1 : MPI_PROC_NULL, 1, in[1], ROOM, MPI_INT,
                 rank == 1 ? 0 : MPI_PROC_NULL, 1, WORLD, MPI_STATUS_IGNORE);
}

static void cancel_and_free(void)
{
    MPI_Request request;
    if (rank == 0) {
        MPI_Issend(out, 1, MPI_INT, 1, 1, WORLD, &request);
        MPI_Request_free(&request);
        MPI_Barrier(WORLD);
        return;
    }
    MPI_Status status;
    int cancelled = 0;
    MPI_Irecv(in[2], ROOM, MPI_INT, 0, 2, WORLD, &request);
    MPI_Cancel(&request);
    MPI_Wait(&request, &status);
    MPI_Test_cancelled(&status, &cancelled);
    CHECK(cancelled);
    receive(1);
    MPI_Barrier(WORLD);
}

/* MPI may give all of these the same handle, as they are complete at once. */
static void eager_sends(void)
{
    MPI_Request requests[4];
    MPI_Barrier(WORLD);
    if (rank == 1) {
        for (int tag = 1; tag <= 3; tag++)
            receive(tag);
        return;
    }
    MPI_Isend(out, 1, MPI_INT, MPI_PROC_NULL, 1, WORLD, &requests[0]);
    for (int tag = 1; tag <= 3; tag++)
        MPI_Isend(out, tag, MPI_INT, 1, tag, WORLD, &requests[tag]);
    MPI_Request_free(&requests[0]);
    MPI_Wait(&requests[3], MPI_STATUS_IGNORE);
    MPI_Waitall(3, requests, no_statuses);
}

static void ping_pong(void)
{
    for (int i = 0; i < 2 * 5000; i++) {
        if (rank == i % 2)
            MPI_Send(out, 2, MPI_INT, 1 - rank, 2, WORLD);
        else
            MPI_Recv(in[2], ROOM, MPI_INT, 1 - rank, 2, WORLD, MPI_STATUS_IGNORE);
    }
}

static void large_counts(void)
{
#if MPI_VERSION >= 4
    if (rank == 0)
        MPI_Send_c(out, 3, MPI_INT, 1, 3, WORLD);
    else
        MPI_Recv_c(in[3], ROOM, MPI_INT, 0, 3, WORLD, MPI_STATUS_IGNORE);
#else
    puts("no MPI 4");
#endif
}

struct scenario const scenarios[] = {
    {"blocking", blocking, false},
    {"nonblocking", nonblocking, false},
    {"persistent_sends", persistent_sends, false},
    {"persistent_receive", persistent_receive, false},
    {"exchanges", exchanges, false},
    {"wildcards", wildcards, false},
    {"derived_types", derived_types, false},
    {"probes", probes, false},
    {"null_peer", null_peer, false},
    {"cancel_and_free", cancel_and_free, false},
    {"eager_sends", eager_sends, false},
    {"ping_pong", ping_pong, false},
    {"large_counts", large_counts, false},
    {0},
};
