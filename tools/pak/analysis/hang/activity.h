/* Whether each rank advances, waits or stands still. */
#ifndef PAK_ANALYSIS_HANG_ACTIVITY_H
#define PAK_ANALYSIS_HANG_ACTIVITY_H

#include "analysis/hang/diagnosis.h"

/* Sets the kinds of the ranks' nodes in a sealed graph. */
void hang_judge_activity(struct hang_diagnosis *diagnosis);

/* For how long the rank is known to have recorded nothing. */
pak_ns_t hang_quiet_time(struct hang_job const *job, struct hang_rank const *rank);

#endif
