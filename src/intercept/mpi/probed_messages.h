/* The messages that MPI_Mprobe or MPI_Improbe has matched. MPI_Mrecv is given only a handle, so
 * the peer, tag and communicator that the probe found are kept under that handle. */
#ifndef PAK_INTERCEPT_MPI_PROBED_MESSAGES_H
#define PAK_INTERCEPT_MPI_PROBED_MESSAGES_H

#include "intercept/mpi/handles.h"

void pak_probed_message_put(MPI_Message const *message, struct pak_mpi_details const *details);

/* Fills in what was kept, if anything, and forgets it. */
void pak_probed_message_take(MPI_Message const *message, struct pak_mpi_details *details);

/* Forgets one that is already out of the table of handles. */
void pak_probed_message_dispose(struct pak_handle *handle);

/* Frees the memory that was kept for reuse. */
void pak_probed_messages_stop(void);

#endif
