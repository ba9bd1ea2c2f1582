/* Whom the receives from MPI_ANY_SOURCE on a communicator wait for. Any member that can still send
 * would release them, but only the likeliest senders are to blame. */
#ifndef PAK_ANALYSIS_HANG_SENDERS_H
#define PAK_ANALYSIS_HANG_SENDERS_H

#include "analysis/hang/linker.h"

/* Returns the node that all receivers in the group of `own` share. */
size_t hang_link_senders(struct hang_linker const *linker, struct pak_comm const *comm,
                         struct pak_read_comm const *own);

#endif
