/* The handlers of MPI_Init, MPI_Finalize and MPI_Abort, which start and end the preloaded pak. */
#ifndef PAK_INTERCEPT_MPI_LIFE_CYCLE_H
#define PAK_INTERCEPT_MPI_LIFE_CYCLE_H

#include "intercept/mpi/tracer.h"

/* Lets a coupler's call that initialises MPI begin its event as soon as there is a pak. */
struct pak_init_listener {
    void (*tracing_starts)(struct pak_init_listener *self);
};

extern PAK_HIDDEN PAK_THREAD_LOCAL struct pak_init_listener *pak_init_listener;

int pak_handle_init(struct pak_traced_call *traced);
int pak_handle_finalize(struct pak_traced_call *traced);
int pak_handle_abort(struct pak_traced_call *traced);
int pak_handle_exit(struct pak_mpi_call *call);

#endif
