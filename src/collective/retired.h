/* MPI_Comm_free is collective and may wait, which pak_delete must not. So a pak's communicator
 * is only retired, and freed by a later pak_new that finds all its members done with it.
 * What is left goes with MPI_Finalize. */
#ifndef PAK_COLLECTIVE_RETIRED_H
#define PAK_COLLECTIVE_RETIRED_H

#include "collective/group.h"

/* Makes no MPI call. */
void pak_retired_add(struct pak_group const *group);

/* Collective over `group`. */
void pak_retired_free(struct pak_group const *group);

#endif
