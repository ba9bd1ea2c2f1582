/* The lines of `pak hang` that show a group's native stacks. */
#ifndef PAK_RENDER_HANG_STACKS_H
#define PAK_RENDER_HANG_STACKS_H

#include "analysis/hang/groups.h"

#include <stdio.h>

/* The folded stack from that frame outwards, as phrases. The array is to be freed. */
char const **hang_list_frames(struct hang_thread const *thread, size_t frame, size_t *count);

/* Prints the callers of an open MPI call, if the stacks show any. */
void hang_print_callers(FILE *out, struct hang_group const *group, struct hang_frame const *call);

/* Prints the threads that are in no traced MPI call, folded. */
void hang_print_threads(FILE *out, struct hang_group const *group);

/* Prints every frame of every thread of the group's first rank. */
void hang_print_whole_stacks(FILE *out, struct hang_group const *group);

#endif
