/* Looks at a run for as long as it takes to tell whether it is running. */
#ifndef PAK_ANALYSIS_HANG_SAMPLE_H
#define PAK_ANALYSIS_HANG_SAMPLE_H

#include "analysis/hang/job.h"

/* Replaces an earlier reading, and says whether any rank has written since. Both calls return false
 * on run->refusal. */
bool hang_sample_again(struct hang_job *job, struct pak_run *run, bool *has_written);

/* Reads a dead job once, and one that may be running several times. Then judges its liveness. */
bool hang_sample(struct hang_job *job, struct pak_run *run);

#endif
