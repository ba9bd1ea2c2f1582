/* The handlers of the wait and test families, which complete requests. */
#ifndef PAK_INTERCEPT_MPI_WAITS_H
#define PAK_INTERCEPT_MPI_WAITS_H

#include "intercept/mpi/tracer.h"

int pak_handle_wait(struct pak_traced_call *traced);
int pak_handle_test(struct pak_traced_call *traced);

/* Notes that the model has an error handler of its own, which limits how we may wait. */
int pak_handle_error_handler(struct pak_traced_call *traced);

#endif
