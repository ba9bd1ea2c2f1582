/* Sentences about waits and about the ranks at their end. */
#ifndef PAK_ANALYSIS_HANG_EXPLAIN_WAIT_H
#define PAK_ANALYSIS_HANG_EXPLAIN_WAIT_H

#include "analysis/hang/phrase.h"
#include "analysis/hang/verdict.h"

/* Whether two waits are for the same thing, for the same reason. */
bool hang_waits_alike(struct hang_job const *job, struct hang_wait const *a,
                      struct hang_wait const *b);

/* The ranks that a node depends on directly, of the nodes `within` (NULL: all). */
struct hang_set hang_ranks_behind(struct hang_diagnosis const *diagnosis, size_t node,
                                  bool const *within);

/* "ocean ranks 4-7 wait in GET `flux` for 06:00; atmo ranks 0-3 last put it for 05:00".
 * It speaks of the waits alike and of the ranks awaited, both `within` those nodes. */
void hang_tell_wait(FILE *out, struct hang_diagnosis const *diagnosis, struct hang_wait const *wait,
                    bool const *within);

/* Whole lines about the few waits `within` that explain most. Returns how many. */
size_t hang_tell_waits(FILE *out, struct hang_diagnosis const *diagnosis, bool const *within);

/* Whether the wait is in the graph, and among those nodes. */
bool hang_wait_is_within(struct hang_wait const *wait, bool const *within);

/* Whether `other` is among those nodes, and like `wait`. */
bool hang_is_told_with(struct hang_job const *job, struct hang_wait const *wait,
                       struct hang_wait const *other, bool const *within);

/* Whether hang_tell_whereabouts would say the same of both. */
bool hang_ranks_alike(struct hang_rank const *a, struct hang_rank const *b);

/* What follows the name of `count` such ranks: "has been in REGION `io` for 3 min". */
void hang_tell_whereabouts(FILE *out, struct hang_job const *job, struct hang_rank const *rank,
                           size_t count);

#endif
