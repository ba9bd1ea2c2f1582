/* Which ranks, by the way in which they ended, have brought a job down. Each function marks its
 * culprits in the diagnosis, and returns whether there are any. */
#ifndef PAK_ANALYSIS_HANG_CRASHES_H
#define PAK_ANALYSIS_HANG_CRASHES_H

#include "analysis/hang/diagnosis.h"

/* Whether it is gone and has recorded no end. */
bool hang_is_silent(struct hang_job const *job, struct hang_rank const *rank);

/* The ends that explain whatever the other ranks show. `involved` must hold what stuck waits lead
 * to. */
bool hang_accuse_failures(struct hang_diagnosis *diagnosis);

/* The ranks that exited with 0 before MPI_Finalize, once that matters to the others. */
bool hang_accuse_leavers(struct hang_diagnosis *diagnosis);

/* The ends that are odd, but might also be those of a hung job that was killed. */
bool hang_accuse_odd_ends(struct hang_diagnosis *diagnosis, bool even_if_stuck);

/* The host whose ranks, and no others, are all among the culprits and silent; or NULL. */
char const *hang_silent_host(struct hang_diagnosis const *diagnosis);

#endif
