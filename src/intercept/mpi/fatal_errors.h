/* Fatal MPI errors. A launcher may answer one with SIGKILL for all ranks, which leaves no trace of
 * the cause. So a handler of ours stands in for MPI_ERRORS_ARE_FATAL: it records the error, and
 * then passes it on. The model still sees and sets MPI_ERRORS_ARE_FATAL. */
#ifndef PAK_INTERCEPT_MPI_FATAL_ERRORS_H
#define PAK_INTERCEPT_MPI_FATAL_ERRORS_H

#include "intercept/mpi/tracer.h"

/* Set around a query of ours about an argument that MPI has not checked yet. */
extern PAK_HIDDEN PAK_THREAD_LOCAL bool pak_ignores_mpi_errors;

#ifdef MPICH_NUMVERSION
#define PAK_IS_MPICH
extern PAK_HIDDEN PAK_THREAD_LOCAL int pak_deferred_error;
PAK_COLD int pak_take_deferred_error(int result);
#endif

/* Takes the result of the real call at once, so that the event of a fatal one stays open. */
PAK_INLINE int pak_settle_error(int result)
{
#ifdef PAK_IS_MPICH
    if (PAK_UNLIKELY(pak_deferred_error))
        return pak_take_deferred_error(result);
#endif
    return result;
}

PAK_INLINE int pak_call_next(struct pak_traced_call const *traced)
{
    return pak_settle_error(pak_mpi_call_next(traced->call));
}

void pak_fatal_errors_start(void);
void pak_fatal_errors_stop(void);

/* A communicator inherits its handler, but a new window has MPI_ERRORS_ARE_FATAL. */
void pak_fatal_errors_watch_window(MPI_Win window);

int pak_handle_set_error_handler(struct pak_traced_call *traced);
int pak_handle_get_error_handler(struct pak_traced_call *traced);

#endif
