/* One-sided transfers, and what MPI 4 has added. Messages have as many ints as their tag says. */
#include "program.h"

enum { ROOM = 8 };

static int out[ROOM] = {1, 2, 3, 4, 5, 6, 7, 8}, in[ROOM];

/* NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker): it knows none of these requests */
static void transfers(void)
{
    int const other = 1 - rank;
    MPI_Win window;
    MPI_Request requests[4];
    MPI_Win_allocate(64 * sizeof(int), sizeof(int), MPI_INFO_NULL, reversed_world(),
                     &(void *){NULL}, &window);
    MPI_Win_lock_all(0, window);
    if (rank == 0) {
        /* In the window's ranks this is world rank 1. */
        int const target = size - 1 - other;
        static int results[4][ROOM];
        MPI_Put(out, 1, MPI_INT, target, 0, 1, MPI_INT, window);
        MPI_Get(in, 2, MPI_INT, target, 8, 2, MPI_INT, window);
        MPI_Accumulate(out, 3, MPI_INT, target, 16, 3, MPI_INT, MPI_SUM, window);
        MPI_Get_accumulate(NULL, 0, MPI_INT, results[0], 4, MPI_INT, target, 24, 4, MPI_INT,
                           MPI_NO_OP, window);
        MPI_Rput(out, 5, MPI_INT, target, 32, 5, MPI_INT, window, &requests[0]);
        MPI_Rget(results[1], 6, MPI_INT, target, 40, 6, MPI_INT, window, &requests[1]);
        MPI_Raccumulate(out, 7, MPI_INT, target, 48, 7, MPI_INT, MPI_SUM, window, &requests[2]);
        MPI_Rget_accumulate(out, 8, MPI_INT, results[2], 8, MPI_INT, target, 56, 8, MPI_INT,
                            MPI_SUM, window, &requests[3]);
        MPI_Waitall(4, requests, no_statuses);
        MPI_Win_flush_all(window);
        MPI_Fetch_and_op(out, &results[3][0], MPI_INT, target, 0, MPI_SUM, window);
        MPI_Compare_and_swap(out, out + 1, &results[3][1], MPI_INT, target, 1, window);
        MPI_Put(out, 1, MPI_INT, MPI_PROC_NULL, 0, 1, MPI_INT, window);
        MPI_Win_flush_all(window);
        CHECK(results[3][0] == out[0]);
    }
    MPI_Win_unlock_all(window);
    MPI_Win_free(&window);
}

#if MPI_VERSION >= 4 || OMPI_MAJOR_VERSION >= 5
static void exchanges(void)
{
    int const other = 1 - rank;
    MPI_Request request;
    MPI_Isendrecv(out, 1 + rank, MPI_INT, other, 1 + rank, in, 1 + other, MPI_INT, other, 1 + other,
                  WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    CHECK(in[other] == out[other]);
    MPI_Isendrecv_replace(in, 3, MPI_INT, other, 3, other, 3, WORLD, &request);
    for (int done = 0; !done;)
        MPI_Test(&request, &done, MPI_STATUS_IGNORE);
    MPI_Isendrecv(out, 4, MPI_INT, rank ? MPI_PROC_NULL : 1, 4, in, 4, MPI_INT,
                  rank ? 0 : MPI_PROC_NULL, 4, WORLD, &request);
    MPI_Waitall(1, &request, no_statuses);
    CHECK(rank == 0 || in[3] == out[3]);
}

static void exchange_the_wrong_way(void)
{
    int const next = (rank + 1) % size;
    MPI_Request request;
    MPI_Isendrecv(out, 1, MPI_INT, next, 1, in, 1, MPI_INT, next, 1, WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void make_collectives(MPI_Request requests[2])
{
    MPI_Allreduce_init(out, in, 2, MPI_INT, MPI_SUM, WORLD, MPI_INFO_NULL, &requests[0]);
    MPI_Bcast_init(out + 2, 3, MPI_INT, 1, WORLD, MPI_INFO_NULL, &requests[1]);
}

static void persistent_collectives(void)
{
    MPI_Request requests[2];
    make_collectives(requests);
    for (int i = 0; i < 3; i++) {
        MPI_Start(&requests[rank % 2]);
        MPI_Start(&requests[1 - rank % 2]);
        MPI_Waitall(2, requests, no_statuses);
        CHECK(in[1] == size * out[1]);
    }
    MPI_Request_free(&requests[0]);
    MPI_Request_free(&requests[1]);
    MPI_Barrier(WORLD);
}

static void each_starts_another(void)
{
    MPI_Request requests[2];
    make_collectives(requests);
    MPI_Start(&requests[1 - rank]);
    MPI_Wait(&requests[1 - rank], MPI_STATUS_IGNORE);
}

static void one_start_short(void)
{
    MPI_Request requests[2];
    make_collectives(requests);
    for (int i = 0; i < (rank == 1 ? 2 : 3); i++) {
        MPI_Start(&requests[0]);
        MPI_Wait(&requests[0], MPI_STATUS_IGNORE);
    }
}

static void duplicate_with_info(void)
{
    MPI_Comm copy;
    MPI_Request request;
    MPI_Comm_idup_with_info(WORLD, MPI_INFO_NULL, &copy, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Barrier(copy);
    MPI_Comm_free(&copy);
}
#endif
/* NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker) */

struct scenario const scenarios[] = {
    SCENARIO(transfers),
#if MPI_VERSION >= 4 || OMPI_MAJOR_VERSION >= 5
    SCENARIO(exchanges),
    SCENARIO(exchange_the_wrong_way),
    SCENARIO(persistent_collectives),
    SCENARIO(each_starts_another),
    SCENARIO(one_start_short),
    SCENARIO(duplicate_with_info),
#endif
    {0},
};
