/* The private communicators whose members are of several MPI worlds, as after MPI_Comm_spawn.
 * If one is left over, Open MPI 4.1's MPI_Finalize writes to a world that may have ended, and dies
 * of SIGPIPE. So they are freed as MPI_Finalize begins, even if their paks live on. */
#ifndef PAK_COLLECTIVE_CROSS_WORLD_COMMS_H
#define PAK_COLLECTIVE_CROSS_WORLD_COMMS_H

#include "collective/group.h"

/* Lists the group's communicator under the group's id. Returns false without memory. */
bool pak_cross_world_comm_add(struct pak_group const *group);

bool pak_cross_world_comm_exists(uint64_t id);

/* It is collective over the members, and does nothing if the communicator is freed already. */
void pak_cross_world_comm_free(uint64_t id);

#endif
