/* The communicators of deleted paks, which wait to be freed. MPI_Comm_free is collective and may
 * block, which pak_delete must not. So a later pak_new frees a communicator, once it finds all
 * members done with it. Those that are left go with MPI_Finalize. */
#ifndef PAK_COLLECTIVE_DEFERRED_FREE_H
#define PAK_COLLECTIVE_DEFERRED_FREE_H

#include "collective/group.h"

/* Lists the group's communicator. Makes no MPI call. */
void pak_deferred_free_add(struct pak_group const *group);

/* Frees the listed communicators that all their members have listed. It is collective over
 * `group`. */
void pak_deferred_free_collect(struct pak_group const *group);

#endif
