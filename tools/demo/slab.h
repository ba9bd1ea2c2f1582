/* One rank's band of latitudes of a temperature field, and diffusion on it. */
#ifndef DEMO_SLAB_H
#define DEMO_SLAB_H

#include <mpi.h>
#include <stddef.h>

enum { SLAB_COLUMNS = 768 };

struct slab {
    MPI_Comm comm;
    int south, north; /* neighbours in comm; MPI_PROC_NULL at a pole */
    int first_row, rows, global_rows;
    double *values; /* rows * SLAB_COLUMNS, with a halo row before and after them */
    double *next;
};

void slab_init(struct slab *slab, MPI_Comm comm, int global_rows);
void slab_free(struct slab *slab);
size_t slab_cells(struct slab const *slab);

void slab_exchange_halo(struct slab *slab);

/* One explicit sweep, which keeps the field's sum. Stable for rate <= 0.25. */
void slab_diffuse(struct slab *slab, double rate);

/* Zeroed memory, or the end of the job. */
void *allocate(size_t count, size_t size);

#endif
