/* Finds waits that one sentence can describe. `within` picks graph nodes; NULL means all. */
#ifndef PAK_ANALYSIS_HANG_ALIKE_H
#define PAK_ANALYSIS_HANG_ALIKE_H

#include "analysis/hang/phrase.h"
#include "analysis/hang/verdict.h"

/* Whether two waits are for the same thing, for the same reason. */
bool hang_waits_alike(struct hang_job const *job, struct hang_wait const *a,
                      struct hang_wait const *b);

/* Whether the wait is in the graph, and among those nodes. */
bool hang_wait_is_within(struct hang_wait const *wait, bool const *within);

/* Whether `other` is among those nodes, and like `wait`. */
bool hang_is_told_with(struct hang_job const *job, struct hang_wait const *wait,
                       struct hang_wait const *other, bool const *within);

/* The ranks that a node depends on directly. */
struct hang_set hang_ranks_behind(struct hang_diagnosis const *diagnosis, size_t node,
                                  bool const *within);

#endif
