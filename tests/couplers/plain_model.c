/* A component of a job that is coupled by MPI alone:
 *     plain_model HOW SECONDS
 * Each of ten steps works for SECONDS, and then meets the other rank in that way. It prints the
 * seconds that the meetings took. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void meet(char const *how, int other)
{
    int sent = 0;
    int received = 0;
    MPI_Request requests[2];
    MPI_Status statuses[2];
    if (strcmp(how, "sendrecv") == 0) {
        MPI_Sendrecv(&sent, 1, MPI_INT, other, 0, &received, 1, MPI_INT, other, 0, MPI_COMM_WORLD,
                     statuses);
    } else if (strcmp(how, "allreduce") == 0) {
        MPI_Allreduce(&sent, &received, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    } else if (strcmp(how, "wildcard") == 0) {
        MPI_Send(&sent, 1, MPI_INT, other, 0, MPI_COMM_WORLD);
        MPI_Recv(&received, 1, MPI_INT, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, statuses);
    } else {
        MPI_Irecv(&received, 1, MPI_INT, other, 0, MPI_COMM_WORLD, &requests[0]);
        MPI_Isend(&sent, 1, MPI_INT, other, 0, MPI_COMM_WORLD, &requests[1]);
        for (int is_done = strcmp(how, "naps") != 0; !is_done; usleep(is_done ? 0 : 500))
            MPI_Test(requests, &is_done, statuses);
        MPI_Waitall(2, requests, statuses);
    }
}

int main(int argc, char **argv)
{
    int rank = 0;
    double meeting = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int step = 0; step < 10; step++) {
        usleep((useconds_t)(1e6 * strtod(argv[2], NULL)));
        meeting -= MPI_Wtime();
        meet(argv[1], 1 - rank);
        meeting += MPI_Wtime();
    }
    printf("exchanging %s 0 %f\n", getenv("YAC_PAK_TRACE_COMPONENT"), meeting);
    return MPI_Finalize();
}
