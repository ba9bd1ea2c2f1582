/* What a rank's other threads mean for a thread that stands still. A heartbeat records for ever but
 * does no work, so it must not hide a hang. A spare thread does not wait and may yet end a wait, so
 * its rank is on no proven cycle. */
#ifndef PAK_ANALYSIS_HANG_SIDE_THREADS_H
#define PAK_ANALYSIS_HANG_SIDE_THREADS_H

#include "analysis/hang/waits.h"

/* Sets the rank's `has_heartbeat`, and then takes its last activity from its other threads. */
void hang_discount_heartbeats(struct hang_job const *job, struct hang_rank *rank);

bool hang_is_heartbeat(struct hang_rank const *rank, int64_t tid);

enum hang_spare { HANG_NO_SPARE, HANG_SPARE_SIDE_THREAD, HANG_SPARE_MAIN_THREAD };

enum hang_spare hang_find_spare(struct hang_job const *job, struct hang_waits const *waits,
                                size_t rank);

#endif
