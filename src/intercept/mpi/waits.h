/* The handlers of the wait and test families, which complete requests. */
#ifndef PAK_INTERCEPT_MPI_WAITS_H
#define PAK_INTERCEPT_MPI_WAITS_H

#include "intercept/mpi/tracer.h"

int pak_handle_wait(struct pak_traced_call *traced);
int pak_handle_test(struct pak_traced_call *traced);

#endif
