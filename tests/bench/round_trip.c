/* Two ranks pass 8 bytes to and fro, in turns straight through the MPI library and through whatever
 * tracer is preloaded. Each round prints nanoseconds per trip: bare mean and median, then traced.
 */
#include "bench.h"

#include <dlfcn.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

/* A round fills the default ring several times, so that its mean includes the writing. */
enum { BATCHES = 101, TRIPS_PER_BATCH = 100, ROUNDS = 6 };

struct interface {
    int (*send)(void const *, int, MPI_Datatype, int, int, MPI_Comm);
    int (*receive)(void *, int, MPI_Datatype, int, int, MPI_Comm, MPI_Status *);
};

/* A tracer may define the PMPI_ names too, so look in the library that has an untraced one. */
static struct interface bare_interface(void)
{
    struct interface bare = {0};
    Dl_info found;
    void *library = NULL;
    if (dladdr(dlsym(RTLD_DEFAULT, "PMPI_Wtick"), &found))
        library = dlopen(found.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
    if (library) {
        *(void **)&bare.send = dlsym(library, "PMPI_Send");
        *(void **)&bare.receive = dlsym(library, "PMPI_Recv");
    }
    if (!bare.send || !bare.receive) {
        fputs("round_trip: cannot find PMPI_Send and PMPI_Recv in a shared library\n", stderr);
        exit(EXIT_FAILURE);
    }
    return bare;
}

static double time_batch(struct interface mpi, int rank)
{
    double payload = 0;
    MPI_Status status;
    uint64_t const start = bench_nanoseconds();
    for (int trip = 0; trip < TRIPS_PER_BATCH; trip++) {
        if (rank == 0)
            mpi.send(&payload, 1, MPI_DOUBLE, 1, 0, MPI_COMM_WORLD);
        mpi.receive(&payload, 1, MPI_DOUBLE, 1 - rank, 0, MPI_COMM_WORLD, &status);
        if (rank == 1)
            mpi.send(&payload, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD);
    }
    return (double)(bench_nanoseconds() - start) / TRIPS_PER_BATCH;
}

static int compare_doubles(void const *left, void const *right)
{
    double const a = *(double const *)left;
    double const b = *(double const *)right;
    return (a > b) - (a < b);
}

static void time_round(struct interface mpi, int rank, double *mean, double *median)
{
    double batches[BATCHES];
    double sum = 0;
    for (int i = 0; i < BATCHES; i++) {
        batches[i] = time_batch(mpi, rank);
        sum += batches[i];
    }
    qsort(batches, BATCHES, sizeof *batches, compare_doubles);
    *mean = sum / BATCHES;
    *median = batches[BATCHES / 2];
}

int main(int argc, char **argv)
{
    double times[ROUNDS][4];
    int rank = 0;
    struct interface const bare = bare_interface();
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int i = 0; i < ROUNDS; i++) {
        time_round(bare, rank, &times[i][0], &times[i][1]);
        time_round((struct interface){MPI_Send, MPI_Recv}, rank, &times[i][2], &times[i][3]);
    }
    for (int i = 1; rank == 0 && i < ROUNDS; i++) /* the first warms up */
        printf("round %f %f %f %f\n", times[i][0], times[i][1], times[i][2], times[i][3]);
    if (rank == 0)
        printf("trips %d\n", ROUNDS * BATCHES * TRIPS_PER_BATCH);
    MPI_Finalize();
    return EXIT_SUCCESS;
}
