/* Follows a job until it ends or hangs. */
#ifndef PAK_ANALYSIS_HANG_WATCH_H
#define PAK_ANALYSIS_HANG_WATCH_H

#include "analysis/hang/job.h"

/* `path` may be NULL for the default. Leaves the last reading in `job`, and its run in `job->run`,
 * to be closed. False, after a message, if the run cannot be watched. */
bool hang_watch(struct hang_job *job, char const *path, pak_ns_t timeout);

#endif
