#include "steps.h"

#include <stdio.h>
#include <unistd.h>

int left(void)
{
    return (rank + size - 1) % size;
}

int right(void)
{
    return (rank + 1) % size;
}

int partner(void)
{
    return rank ^ 1;
}

MPI_Comm duplicate_world(void)
{
    MPI_Comm copy;
    MPI_Comm_dup(WORLD, &copy);
    return copy;
}

MPI_Comm split_world(int color)
{
    MPI_Comm part;
    MPI_Comm_split(WORLD, color, rank, &part);
    return part;
}

MPI_Comm bridge_from_first(void)
{
    MPI_Comm bridge;
    MPI_Intercomm_create(split_world(rank == 0), 0, WORLD, rank == 0, OTHER_TAG, &bridge);
    return bridge;
}

void compute(int milliseconds)
{
    usleep((useconds_t)milliseconds * 1000);
}

void compute_for_ever(void)
{
    puts("computing");
    fflush(stdout);
    for (;;)
        pause();
}

bool goes_on(MPI_Comm comm)
{
    int wanted = access("resume", F_OK) != 0;
    MPI_Allreduce(MPI_IN_PLACE, &wanted, 1, MPI_INT, MPI_MIN, comm);
    return wanted;
}
