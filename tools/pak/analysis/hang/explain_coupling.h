/* What a traced coupler adds to the explanation of a put or get. Each is a pak_phrase that begins
 * with a blank, or is empty. */
#ifndef PAK_ANALYSIS_HANG_EXPLAIN_COUPLING_H
#define PAK_ANALYSIS_HANG_EXPLAIN_COUPLING_H

#include "analysis/hang/phrase.h"
#include "analysis/hang/waits.h"

/* " and have reached 7200 s", by the one of these ranks that is furthest behind */
char const *hang_model_time(struct hang_job const *job, struct hang_set ranks);

/* " (period 3600 s, lag 900 s, so the put is due at 6300 s)" */
char const *hang_coupling_terms(struct hang_wait const *wait);

/* " at step (ocean.f90:42)", where the model has called the coupler */
char const *hang_coupler_site(struct hang_job const *job, struct hang_wait const *wait);

#endif
