/* Sentences about waits. */
#ifndef PAK_ANALYSIS_HANG_EXPLAIN_WAIT_H
#define PAK_ANALYSIS_HANG_EXPLAIN_WAIT_H

#include "analysis/hang/alike.h"

/* "ocean ranks 4-7 wait in GET `flux` for 06:00; atmo ranks 0-3 last put it for 05:00".
 * It speaks of the waits alike and of the ranks awaited, both `within` those nodes. */
void hang_tell_wait(FILE *out, struct hang_diagnosis const *diagnosis, struct hang_wait const *wait,
                    bool const *within);

/* Whole lines about the few waits `within` that explain most. Returns how many. */
size_t hang_tell_waits(FILE *out, struct hang_diagnosis const *diagnosis, bool const *within);

#endif
