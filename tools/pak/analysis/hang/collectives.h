/* How far each member of a communicator has come in its collectives. */
#ifndef PAK_ANALYSIS_HANG_COLLECTIVES_H
#define PAK_ANALYSIS_HANG_COLLECTIVES_H

#include "analysis/hang/waits.h"
#include "model/communicators.h"

/* Members need usable files. They are sorted by `entered`, so pak_comm_member cannot be used. */
struct pak_comms hang_comms_new(struct hang_job const *job, struct hang_waits const *waits);

/* How many members have not entered the collective with that `seq`. */
size_t hang_comm_count_late(struct pak_comm const *comm, int64_t seq);

/* Whether that rank has not entered the collective with that `seq`. */
bool hang_member_is_late(struct hang_job const *job, struct hang_waits const *waits, size_t rank,
                         int64_t comm, int64_t seq);

#endif
