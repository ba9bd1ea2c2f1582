/* The handlers of the calls that finish their own work before they return. */
#ifndef PAK_INTERCEPT_MPI_BLOCKING_H
#define PAK_INTERCEPT_MPI_BLOCKING_H

#include "intercept/mpi/tracer.h"

int pak_handle_blocking(struct pak_traced_call *traced);
int pak_handle_send(struct pak_traced_call *traced);
int pak_handle_recv(struct pak_traced_call *traced);
int pak_handle_sendrecv(struct pak_traced_call *traced);

#endif
