/* A watcher's timeout says how long the job may stand still. One that has found a hang leaves it in
 * the run, so that the job does not read as merely interrupted once it has been stopped. */
#ifndef PAK_ANALYSIS_HANG_WATCH_LIMIT_H
#define PAK_ANALYSIS_HANG_WATCH_LIMIT_H

#include "analysis/hang/waits.h"

/* Does nothing if the run cannot be written to. */
void hang_leave_timeout(struct pak_run const *run, pak_ns_t timeout);

/* Both times are negative if not given. Without a timeout, that which a watcher has left holds. */
struct hang_limits hang_limits_for(struct pak_run const *run, pak_ns_t after, pak_ns_t timeout);

#endif
