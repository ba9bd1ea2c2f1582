/* Fatal MPI errors. A launcher may answer one with SIGKILL for all ranks, which leaves no trace of
 * the cause. So a handler of ours stands in for MPI_ERRORS_ARE_FATAL: it records the error, and
 * then passes it on. The model still sees and sets MPI_ERRORS_ARE_FATAL. */
#ifndef PAK_INTERCEPT_MPI_FATAL_ERRORS_H
#define PAK_INTERCEPT_MPI_FATAL_ERRORS_H

#include "intercept/mpi/tracer.h"

/* Set around a query of ours about an argument that MPI has not checked yet. */
extern PAK_HIDDEN PAK_THREAD_LOCAL bool pak_ignores_mpi_errors;

/* What is to become of an error that a handler has seen, once the call has returned. */
enum pak_error_fate { PAK_ERROR_IS_RETURNED, PAK_ERROR_WAS_HANDLED, PAK_ERROR_IS_FATAL };

struct pak_deferred_error {
    int code;
    enum pak_error_fate fate;
};

/* It belongs to the thread's innermost call. Open MPI needs none. */
extern PAK_HIDDEN PAK_THREAD_LOCAL struct pak_deferred_error pak_deferred_error;

#ifndef OPEN_MPI
/* Does nothing outside a traced call, or if the call has an error already. */
void pak_defer_error(int code, enum pak_error_fate fate);
PAK_COLD int pak_take_deferred_error(struct pak_mpi_call *call, int result);
#endif

/* Takes the result of the real call at once, so that the event of a fatal one stays open. Returns
 * an error if the call has failed, even where MPI says otherwise. */
PAK_INLINE int pak_settle_error(struct pak_mpi_call *call, int result)
{
#ifndef OPEN_MPI
    if (PAK_UNLIKELY(pak_deferred_error.code))
        return pak_take_deferred_error(call, result);
#endif
    (void)call;
    return result;
}

/* Takes what pak_settle_error gave, once all is recorded. */
PAK_INLINE int pak_result_for_model(struct pak_mpi_call *call, int result)
{
    bool const claims_success = PAK_UNLIKELY(result != MPI_SUCCESS) && call->claims_success;
    pak_settle_error(call, result); /* a query of ours may have failed since */
    return claims_success ? MPI_SUCCESS : result;
}

PAK_INLINE int pak_call_next(struct pak_traced_call const *traced)
{
    return pak_settle_error(traced->call, pak_mpi_call_next(traced->call));
}

void pak_fatal_errors_start(void);
void pak_fatal_errors_stop(void);

/* A communicator inherits its handler, but a new window has MPI_ERRORS_ARE_FATAL. */
void pak_fatal_errors_watch_window(MPI_Win window);

int pak_handle_set_error_handler(struct pak_traced_call *traced);
int pak_handle_get_error_handler(struct pak_traced_call *traced);

#endif
