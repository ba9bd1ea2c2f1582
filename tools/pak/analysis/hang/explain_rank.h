/* Sentences about where a rank stands still, or how it has ended. */
#ifndef PAK_ANALYSIS_HANG_EXPLAIN_RANK_H
#define PAK_ANALYSIS_HANG_EXPLAIN_RANK_H

#include "analysis/hang/job.h"

/* Whether hang_tell_whereabouts would say the same of both. */
bool hang_ranks_alike(struct hang_rank const *a, struct hang_rank const *b);

/* Prints what follows the name of `count` such ranks, such as " has already finished". With
 * `has_crashed`, a rank that recorded no end is taken to have vanished. */
void hang_tell_whereabouts(FILE *out, struct hang_job const *job, struct hang_rank const *rank,
                           size_t count, bool has_crashed);

#endif
