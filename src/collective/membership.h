/* How a rank joins and leaves a group: the life of the group's private communicator. */
#ifndef PAK_COLLECTIVE_MEMBERSHIP_H
#define PAK_COLLECTIVE_MEMBERSHIP_H

#include "collective/group.h"

/* It is collective over `comm`. `launched` is the place to assume in the world while MPI cannot be
 * asked. Returns 0, or PAK_ERR_MPI, and the group is then a lone process. */
int pak_group_join(struct pak_group *group, MPI_Comm comm, struct pak_place launched);

/* All ranks call this if any is from another world than rank 0. World ranks would repeat, so those
 * ranks get new ones, after the last of rank 0's world. */
void pak_group_merge_worlds(struct pak_group *group);

/* Returns whether MPI_Finalize has put an end to the group's communicator. */
bool pak_group_is_finalized(struct pak_group const *group);

/* Makes no MPI call. Afterwards the group is a lone process. */
void pak_group_leave(struct pak_group *group);

#endif
