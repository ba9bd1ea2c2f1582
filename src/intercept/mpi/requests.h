/* Requests, from their start to their completion. A pending one is an open event of the
 * process, since any thread may complete it; that thread's ring gets its row. */
#ifndef PAK_INTERCEPT_MPI_REQUESTS_H
#define PAK_INTERCEPT_MPI_REQUESTS_H

#include "intercept/mpi/operation.h"

struct pak_request {
    struct pak_handle handle;
    struct pak_open_event *pending; /* NULL once complete, or while inactive */
    struct pak_operation operation;
    void const *made_at; /* where the model had its handle put */
    int64_t room;        /* of a receive's buffer; negative if unknown */
    enum pak_mpi_function_id function;
    bool is_cancelled; /* or failed */
    bool is_untracked; /* active, but there was no room for its event */
};

PAK_INLINE struct pak_request *pak_request_of(struct pak_handle *handle)
{
    return handle ? PAK_CONTAINER_OF(handle, struct pak_request, handle) : NULL;
}

/* An open event outside any thread's stack. NULL if there is no room. */
struct pak_open_event *pak_pending_open(struct pak_event const *event);
void pak_pending_close(struct pak_open_event *pending);

/* Describes a MESSAGE event that starts within the current call. */
void pak_describe_message(struct pak_traced_call const *traced, struct pak_event *event,
                          enum pak_mpi_function_id function, struct pak_mpi_details const *details,
                          pak_ticks_t start);

/* Writes a pending request's row. Without a status it was not seen to complete.
 * False if the status shows a truncation, which not every MPI marks there as an error. */
bool pak_request_complete(struct pak_traced_call const *traced, struct pak_request *request,
                          MPI_Status const *status, pak_ticks_t now);

/* For one that is out of the table, and whose handle is gone. */
void pak_request_dispose(struct pak_traced_call const *traced, struct pak_request *request);

/* What a matched probe found, kept for the receive of that message. */
void pak_message_put(MPI_Message const *message, struct pak_mpi_details const *details);
void pak_message_take(MPI_Message const *message, struct pak_mpi_details *details);

/* Frees the spare requests. */
void pak_requests_stop(void);

#endif
