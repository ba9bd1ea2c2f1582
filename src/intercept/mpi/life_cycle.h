/* The handlers of MPI_Init, MPI_Finalize and MPI_Abort, which start and end the preloaded pak. */
#ifndef PAK_INTERCEPT_MPI_LIFE_CYCLE_H
#define PAK_INTERCEPT_MPI_LIFE_CYCLE_H

#include "intercept/mpi/tracer.h"

int pak_handle_init(struct pak_traced_call *traced);
int pak_handle_finalize(struct pak_traced_call *traced);
int pak_handle_abort(struct pak_traced_call *traced);
int pak_handle_exit(struct pak_mpi_call *call);

#endif
