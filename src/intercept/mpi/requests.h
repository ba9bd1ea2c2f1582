/* Requests, from their start to their completion. A pending one is an open event of the
 * process, since any thread may complete it; that thread's ring gets its row. */
#ifndef PAK_INTERCEPT_MPI_REQUESTS_H
#define PAK_INTERCEPT_MPI_REQUESTS_H

#include "intercept/mpi/operation.h"

struct pak_request {
    struct pak_handle handle;
    struct pak_open_event *pending; /* NULL once complete, or while inactive */
    struct pak_operation operation;
    struct pak_request *sending_half; /* of an MPI_Isendrecv that also receives; in no table */
    void const *made_at;              /* where the model had its handle put */
    int64_t buffer_bytes;             /* of a receive; negative if unknown */
    enum pak_mpi_function_id function;
    enum pak_mpi_function_id started_by; /* differs for a persistent request */
    bool is_cancelled;                   /* or failed */
    bool owns_comm;                      /* see pak_comm_new_series */
    bool lacks_status;                   /* MPI does not say what it has received */
    bool is_untracked;                   /* active, but there was no room for its event */
};

PAK_INLINE struct pak_request *pak_request_of(struct pak_handle *handle)
{
    return handle ? PAK_CONTAINER_OF(handle, struct pak_request, handle) : NULL;
}

/* Writes a pending request's row. Without a status it was not seen to complete.
 * Returns false if the status shows a truncation, which not every MPI marks there as an error. */
bool pak_request_complete(struct pak_traced_call const *traced, struct pak_request *request,
                          MPI_Status const *status, pak_ticks_t now);

/* Forgets a request that is out of the table, and whose handle is gone. */
void pak_request_dispose(struct pak_traced_call const *traced, struct pak_request *request);

/* Says why a handle that is not in the table must not be waited for, if that is known. */
PAK_COLD enum pak_misuse pak_request_misuse(MPI_Request handle);

/* Frees the memory that was kept for reuse. */
void pak_requests_stop(void);

int pak_handle_nonblocking(struct pak_traced_call *traced);
int pak_handle_persistent(struct pak_traced_call *traced);
int pak_handle_start(struct pak_traced_call *traced);
int pak_handle_cancel(struct pak_traced_call *traced);
int pak_handle_request_free(struct pak_traced_call *traced);

#endif
