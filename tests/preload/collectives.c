/* Collectives, one-sided synchronisation and file I/O on two ranks. A block is three ints. */
#include "program.h"

enum { BLOCK = 3, ROOT = 0 };

static int const out[2 * BLOCK] = {1, 2, 3, 4, 5, 6};
static int in[2 * BLOCK];
static int const counts[] = {BLOCK, BLOCK};
static int const offsets[] = {0, BLOCK};
static int const byte_offsets[] = {0, BLOCK * sizeof(int)};

/* The blocking name, the nonblocking name and the arguments that they share. */
#define COLLECTIVES(X, comm)                                                                       \
    X(Barrier, Ibarrier, comm)                                                                     \
    X(Bcast, Ibcast, in, BLOCK, MPI_INT, ROOT, comm)                                               \
    X(Reduce, Ireduce, out, in, BLOCK, MPI_INT, MPI_SUM, ROOT, comm)                               \
    X(Gather, Igather, out, BLOCK, MPI_INT, in, BLOCK, MPI_INT, ROOT, comm)                        \
    X(Gatherv, Igatherv, out, BLOCK, MPI_INT, in, counts, offsets, MPI_INT, ROOT, comm)            \
    X(Scatter, Iscatter, out, BLOCK, MPI_INT, in, BLOCK, MPI_INT, ROOT, comm)                      \
    X(Scatterv, Iscatterv, out, counts, offsets, MPI_INT, in, BLOCK, MPI_INT, ROOT, comm)          \
    X(Allgather, Iallgather, out, BLOCK, MPI_INT, in, BLOCK, MPI_INT, comm)                        \
    X(Allgatherv, Iallgatherv, out, BLOCK, MPI_INT, in, counts, offsets, MPI_INT, comm)            \
    X(Alltoall, Ialltoall, out, BLOCK, MPI_INT, in, BLOCK, MPI_INT, comm)                          \
    X(Alltoallv, Ialltoallv, out, counts, offsets, MPI_INT, in, counts, offsets, MPI_INT, comm)    \
    X(Alltoallw, Ialltoallw, out, counts, byte_offsets, types, in, counts, byte_offsets, types,    \
      comm)                                                                                        \
    X(Reduce_scatter, Ireduce_scatter, out, in, counts, MPI_INT, MPI_SUM, comm)                    \
    X(Reduce_scatter_block, Ireduce_scatter_block, out, in, BLOCK, MPI_INT, MPI_SUM, comm)         \
    X(Scan, Iscan, out, in, BLOCK, MPI_INT, MPI_SUM, comm)                                         \
    X(Exscan, Iexscan, out, in, BLOCK, MPI_INT, MPI_SUM, comm)                                     \
    X(Allreduce, Iallreduce, out, in, BLOCK, MPI_INT, MPI_SUM, comm)

#define NEIGHBOURS(X, comm)                                                                        \
    X(Neighbor_allgather, Ineighbor_allgather, out, BLOCK, MPI_INT, in, BLOCK, MPI_INT, comm)      \
    X(Neighbor_allgatherv, Ineighbor_allgatherv, out, BLOCK, MPI_INT, in, counts, offsets,         \
      MPI_INT, comm)                                                                               \
    X(Neighbor_alltoall, Ineighbor_alltoall, out, BLOCK, MPI_INT, in, BLOCK, MPI_INT, comm)        \
    X(Neighbor_alltoallv, Ineighbor_alltoallv, out, counts, offsets, MPI_INT, in, counts, offsets, \
      MPI_INT, comm)                                                                               \
    X(Neighbor_alltoallw, Ineighbor_alltoallw, out, counts, addresses, types, in, counts,          \
      addresses, types, comm)

#define CALL(blocking, nonblocking, ...) MPI_##blocking(__VA_ARGS__);
#define START_AND_WAIT(blocking, nonblocking, ...)                                                 \
    MPI_##nonblocking(__VA_ARGS__, &request);                                                      \
    MPI_Wait(&request, MPI_STATUS_IGNORE);

static void all(void)
{
    MPI_Datatype const types[] = {MPI_INT, MPI_INT};
    MPI_Comm reversed = reversed_world();
    MPI_Request request;
    COLLECTIVES(CALL, reversed)
    CHECK(in[2] == 6);
    COLLECTIVES(START_AND_WAIT, reversed)
    CHECK(in[2] == 6);
}

static void neighbours(void)
{
    MPI_Datatype const types[] = {MPI_INT, MPI_INT};
    MPI_Aint const addresses[] = {0, BLOCK * sizeof(int)};
    MPI_Comm line;
    MPI_Request request;
    MPI_Cart_create(WORLD, 1, &size, (int[]){0}, 0, &line);
    NEIGHBOURS(CALL, line)
    NEIGHBOURS(START_AND_WAIT, line)
}

/* Arguments that MPI ignores are not valid here, so pak must not look at them either. */
static void ignored_arguments(void)
{
    MPI_Datatype none = MPI_DATATYPE_NULL;
    MPI_Allgather(MPI_IN_PLACE, -1, none, in, BLOCK, MPI_INT, WORLD);
    MPI_Allgatherv(MPI_IN_PLACE, -1, none, in, counts, offsets, MPI_INT, WORLD);
    MPI_Alltoall(MPI_IN_PLACE, -1, none, in, BLOCK, MPI_INT, WORLD);
    if (rank == ROOT) {
        MPI_Gather(MPI_IN_PLACE, -1, none, in, BLOCK, MPI_INT, ROOT, WORLD);
        MPI_Gatherv(MPI_IN_PLACE, -1, none, in, counts, offsets, MPI_INT, ROOT, WORLD);
        MPI_Scatter(out, BLOCK, MPI_INT, MPI_IN_PLACE, -1, none, ROOT, WORLD);
        MPI_Scatterv(out, counts, offsets, MPI_INT, MPI_IN_PLACE, -1, none, ROOT, WORLD);
    } else {
        MPI_Gather(out, BLOCK, MPI_INT, NULL, -1, none, ROOT, WORLD);
        MPI_Gatherv(out, BLOCK, MPI_INT, NULL, NULL, NULL, none, ROOT, WORLD);
        MPI_Scatter(NULL, -1, none, in, BLOCK, MPI_INT, ROOT, WORLD);
        MPI_Scatterv(NULL, NULL, NULL, none, in, BLOCK, MPI_INT, ROOT, WORLD);
    }
    MPI_Alltoallv(MPI_IN_PLACE, NULL, NULL, none, in, counts, offsets, MPI_INT, WORLD);
}

static void active_target(MPI_Win window, int target)
{
    MPI_Group members;
    MPI_Group other;
    MPI_Win_get_group(window, &members);
    MPI_Group_incl(members, 1, &target, &other);
    MPI_Win_post(other, 0, window);
    MPI_Win_start(other, 0, window);
    MPI_Win_complete(window);
    MPI_Win_wait(window);
    MPI_Win_post(other, 0, window);
    MPI_Win_start(other, 0, window);
    MPI_Win_complete(window);
    for (int done = 0; !done;)
        MPI_Win_test(window, &done);
}

static void one_sided(void)
{
    int const target = rank; /* the other process, in the reversed order */
    int *memory = NULL;
    MPI_Win window;
    /* MPICH 4.0 misplaces a window whose size is not a multiple of 16. */
    MPI_Win_allocate(32, sizeof(int), MPI_INFO_NULL, reversed_world(), &memory, &window);
    MPI_Win_fence(0, window);
    MPI_Put(out, BLOCK, MPI_INT, target, 0, BLOCK, MPI_INT, window);
    MPI_Win_fence(MPI_MODE_NOSUCCEED, window);
    CHECK(memory[2] == 3);
    active_target(window, target);
    MPI_Barrier(WORLD);
    MPI_Win_lock(MPI_LOCK_SHARED, target, 0, window);
    MPI_Win_flush(target, window);
    MPI_Win_flush_local(target, window);
    MPI_Win_unlock(target, window);
    MPI_Win_lock_all(0, window);
    MPI_Win_flush_all(window);
    MPI_Win_flush_local_all(window);
    MPI_Win_unlock_all(window);
    MPI_Win_free(&window);
}

static void files(void)
{
    MPI_File file;
    MPI_Offset const own = (MPI_Offset)rank * BLOCK;
    CHECK(MPI_File_open(WORLD, "data", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file) ==
          MPI_SUCCESS);
    MPI_File_set_size(file, 0);
    MPI_File_set_view(file, 0, MPI_INT, MPI_INT, "native", MPI_INFO_NULL);
    MPI_File_write_all(file, out, BLOCK, MPI_INT, MPI_STATUS_IGNORE);
    MPI_File_write_ordered(file, out, BLOCK, MPI_INT, MPI_STATUS_IGNORE);
    MPI_File_write_at_all(file, own, &out[own], BLOCK, MPI_INT, MPI_STATUS_IGNORE);
    MPI_File_sync(file);
    MPI_File_read_at_all(file, own, in, BLOCK, MPI_INT, MPI_STATUS_IGNORE);
    CHECK(in[0] == out[own]);
    MPI_File_read_all(file, in, BLOCK, MPI_INT, MPI_STATUS_IGNORE);
    MPI_File_close(&file);
}

struct scenario const scenarios[] = {
    {"all", all, false},
    {"neighbours", neighbours, false},
    {"ignored_arguments", ignored_arguments, false},
    {"one_sided", one_sided, false},
    {"files", files, false},
    {0},
};
