/* A whole MPI run behind one function. test_binaries.py builds it as C and as C++, into a
 * program or a shared library. */
#include <mpi.h>
#include <stdio.h>

int solve(void);

int solve(void)
{
    int rank = 0;
    int sum = 0;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    int value = 20 + rank;
    MPI_Allreduce(&value, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    if (rank == 0) {
        MPI_Send(&sum, 1, MPI_INT, 1, 5, MPI_COMM_WORLD);
    } else {
        MPI_Recv(&value, 1, MPI_INT, 0, 5, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        printf("sum %d\n", value);
    }
    return MPI_Finalize();
}
