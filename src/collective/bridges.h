/* The private communicators that span several worlds. For those that are left over, Open MPI 4.1's
 * MPI_Finalize writes to a world that may have ended, and dies of SIGPIPE. So we free them as
 * MPI_Finalize begins, even if their paks live on. */
#ifndef PAK_COLLECTIVE_BRIDGES_H
#define PAK_COLLECTIVE_BRIDGES_H

#include "collective/group.h"

/* False without memory. */
bool pak_bridge_add(struct pak_group const *group);

bool pak_bridge_stands(uint64_t id);

/* Collective over its members. Does nothing if it is freed already. */
void pak_bridge_free(uint64_t id);

#endif
