/* Makes communicators on four ranks, and labels each with an MPI_Allreduce of so many bytes. */
#include "program.h"

static void label(MPI_Comm comm, int bytes)
{
    static char const out[64];
    static char in[64];
    if (comm != MPI_COMM_NULL)
        MPI_Allreduce(out, in, bytes, MPI_BYTE, MPI_BOR, comm);
}

static MPI_Group group_of(int first, int second)
{
    MPI_Group world;
    MPI_Group group;
    MPI_Comm_group(WORLD, &world);
    MPI_Group_incl(world, 2, (int[]){first, second}, &group);
    return group;
}

static void copies_and_splits(void)
{
    MPI_Comm comm;
    label(WORLD, 1);
    for (int bytes = 2; bytes <= 3; bytes++) { /* the second reuses the handle */
        MPI_Comm_dup(WORLD, &comm);
        label(comm, bytes);
        MPI_Comm_free(&comm);
    }
    MPI_Comm half;
    MPI_Comm_split(WORLD, rank % 2, -rank, &half);
    label(half, 4);
    if (rank % 2 == 0) { /* from here on the ranks have made different numbers of them */
        MPI_Comm_dup(half, &comm);
        label(comm, 5);
    }
    MPI_Comm_split(WORLD, rank == 0 ? MPI_UNDEFINED : 7, 0, &comm);
    label(comm, 6);
    MPI_Comm_split_type(WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &comm);
    label(comm, 7);
    MPI_Comm_dup_with_info(WORLD, MPI_INFO_NULL, &comm);
    label(comm, 8);
    label(MPI_COMM_SELF, 9);

    MPI_Comm later[2];
    MPI_Request requests[2];
    MPI_Comm_idup(WORLD, &later[0], &requests[0]);
    MPI_Comm_idup(half, &later[1], &requests[1]);
    MPI_Wait(&requests[rank / 2], MPI_STATUS_IGNORE);
    MPI_Wait(&requests[1 - rank / 2], MPI_STATUS_IGNORE);
    label(later[0], 10);
    label(later[1], 11);
}

static void groups_and_topologies(void)
{
    MPI_Comm comm;
    MPI_Comm_create(WORLD, group_of(3, 1), &comm);
    label(comm, 1);
    if (rank <= 1) {
        MPI_Comm_create_group(WORLD, group_of(0, 1), 5, &comm);
        label(comm, 2);
    }
    for (int bytes = 3; bytes <= 4 && (rank == 1 || rank == 2); bytes++) {
        MPI_Comm_create_group(WORLD, group_of(1, 2), 5, &comm);
        label(comm, bytes);
    }
    MPI_Comm grid;
    MPI_Cart_create(WORLD, 2, (int[]){2, 2}, (int[]){0, 0}, 0, &grid);
    label(grid, 5);
    MPI_Cart_sub(grid, (int[]){0, 1}, &comm);
    label(comm, 6);
    MPI_Graph_create(WORLD, 2, (int[]){1, 2}, (int[]){1, 0}, 0, &comm);
    label(comm, 7);
    int const next = (rank + 1) % size;
    int const previous = (rank + size - 1) % size;
    int const one = 1;
    MPI_Dist_graph_create_adjacent(WORLD, 1, &previous, &one, 1, &next, &one, MPI_INFO_NULL, 0,
                                   &comm);
    label(comm, 8);
    MPI_Dist_graph_create(WORLD, 1, &rank, &one, &next, &one, MPI_INFO_NULL, 0, &comm);
    label(comm, 9);
    label(WORLD, 10);
}

/* Rank 0 on one side, ranks 3, 2, 1 on the other. */
static void intercommunicators(void)
{
    MPI_Comm side;
    MPI_Comm bridge;
    MPI_Comm comm;
    MPI_Comm_split(WORLD, rank > 0, -rank, &side);
    if (rank > 0)
        MPI_Barrier(side); /* the sides' histories differ */
    for (int bytes = 1; bytes <= 2; bytes++) {
        MPI_Intercomm_create(side, 0, WORLD, rank == 0 ? 3 : 0, 9, &bridge);
        label(bridge, bytes);
    }
    MPI_Comm_dup(bridge, &comm);
    label(comm, 3);
    MPI_Intercomm_merge(bridge, rank == 0, &comm);
    label(comm, 4);
    MPI_Comm_split(bridge, rank == 2 ? MPI_UNDEFINED : 0, 0, &comm);
    label(comm, 5);

    int value = rank;
    if (rank == 0)
        MPI_Recv(&value, 1, MPI_INT, MPI_ANY_SOURCE, 8, bridge, MPI_STATUS_IGNORE);
    if (rank == 1)
        MPI_Send(&value, 1, MPI_INT, 0, 8, bridge);
    int const roots[] = {0, MPI_PROC_NULL, MPI_PROC_NULL, MPI_ROOT};
    MPI_Bcast(&value, 1, MPI_INT, roots[rank], bridge);
    CHECK(rank != 0 || value == 3);
}

/* Threads may make these at once, so the ranks need not see them end in one order. */
static void tagged_groups(void)
{
    for (int i = 0; i < 2; i++) {
        int const tag = argument_is("backwards") ? 2 - i : 1 + i;
        MPI_Comm comm;
        MPI_Comm_create_group(WORLD, group_of(0, 1), tag, &comm);
        label(comm, tag);
    }
}

struct scenario const scenarios[] = {
    {"copies_and_splits", copies_and_splits, false},
    {"groups_and_topologies", groups_and_topologies, false},
    {"intercommunicators", intercommunicators, false},
    {"tagged_groups", tagged_groups, false},
    {0},
};
