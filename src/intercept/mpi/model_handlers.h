/* The error handlers that the model makes. In the MPICH family each is called through a function
 * of ours, for two reasons. An error in a query of ours must not reach the model. And after such a
 * handler MPICH 5 has the call return success, though it has done nothing. */
#ifndef PAK_INTERCEPT_MPI_MODEL_HANDLERS_H
#define PAK_INTERCEPT_MPI_MODEL_HANDLERS_H

#include "intercept/mpi/tracer.h"

/* There a peek at a failed request raises its error, which must be left to the model's call. */
extern PAK_HIDDEN atomic_bool pak_must_not_peek;

int pak_handle_error_handler(struct pak_traced_call *traced);

#endif
