#include "slab.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void *allocate(size_t count, size_t size)
{
    void *memory = calloc(count, size);
    if (!memory) {
        fputs("pak-demo: out of memory\n", stderr);
        MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
        abort();
    }
    return memory;
}

static double *row_at(double *values, int row)
{
    return values + (ptrdiff_t)row * SLAB_COLUMNS;
}

static double *allocate_with_halo(int rows)
{
    return row_at(allocate((size_t)rows + 2, SLAB_COLUMNS * sizeof(double)), 1);
}

void slab_init(struct slab *slab, MPI_Comm comm, int global_rows)
{
    int rank, size;
    MPI_Comm_rank(comm, &rank);
    MPI_Comm_size(comm, &size);
    slab->comm = comm;
    slab->south = rank > 0 ? rank - 1 : MPI_PROC_NULL;
    slab->north = rank < size - 1 ? rank + 1 : MPI_PROC_NULL;
    slab->global_rows = global_rows;
    slab->first_row = (int)((long long)global_rows * rank / size);
    slab->rows = (int)((long long)global_rows * (rank + 1) / size) - slab->first_row;
    slab->values = allocate_with_halo(slab->rows);
    slab->next = allocate_with_halo(slab->rows);
}

void slab_free(struct slab *slab)
{
    free(row_at(slab->next, -1));
    free(row_at(slab->values, -1));
}

size_t slab_cells(struct slab const *slab)
{
    return (size_t)slab->rows * SLAB_COLUMNS;
}

void slab_exchange_halo(struct slab *slab)
{
    double *first = row_at(slab->values, 0), *south_halo = row_at(first, -1);
    double *last = row_at(slab->values, slab->rows - 1), *north_halo = row_at(last, 1);

    /* At a pole nothing arrives, and the mirrored row lets no heat through. */
    memcpy(south_halo, first, SLAB_COLUMNS * sizeof(double));
    memcpy(north_halo, last, SLAB_COLUMNS * sizeof(double));
    MPI_Sendrecv(last, SLAB_COLUMNS, MPI_DOUBLE, slab->north, 0, south_halo, SLAB_COLUMNS,
                 MPI_DOUBLE, slab->south, 0, slab->comm, MPI_STATUS_IGNORE);
    MPI_Sendrecv(first, SLAB_COLUMNS, MPI_DOUBLE, slab->south, 0, north_halo, SLAB_COLUMNS,
                 MPI_DOUBLE, slab->north, 0, slab->comm, MPI_STATUS_IGNORE);
}

void slab_diffuse(struct slab *slab, double rate)
{
    for (int row = 0; row < slab->rows; row++) {
        double const *south = row_at(slab->values, row - 1);
        double const *here = row_at(slab->values, row);
        double const *north = row_at(slab->values, row + 1);
        double *next = row_at(slab->next, row);
        for (int i = 0; i < SLAB_COLUMNS; i++) {
            double west = here[i > 0 ? i - 1 : SLAB_COLUMNS - 1];
            double east = here[i < SLAB_COLUMNS - 1 ? i + 1 : 0];
            next[i] = here[i] + rate * (west + east + south[i] + north[i] - 4 * here[i]);
        }
    }
    double *old = slab->values;
    slab->values = slab->next;
    slab->next = old;
}
