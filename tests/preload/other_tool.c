/* Somebody else's PMPI profiler. */
#include <mpi.h>
#include <stdio.h>

static int sends;

int MPI_Send(void const *buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm)
{
    sends++;
    return PMPI_Send(buf, count, datatype, dest, tag, comm);
}

int MPI_Finalize(void)
{
    if (sends)
        printf("the other tool saw %d\n", sends);
    return PMPI_Finalize();
}
