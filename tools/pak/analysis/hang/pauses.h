/* The times in which the watcher did not get to run. A batch system that suspends a job suspends
 * its watcher too, so they do not count against the job. A frozen cgroup gets no signal, and so
 * they are told from the clock; a very slow read of the run passes for one as well. */
#ifndef PAK_ANALYSIS_HANG_PAUSES_H
#define PAK_ANALYSIS_HANG_PAUSES_H

#include "read/row.h"

struct hang_pause {
    pak_ns_t end;
    pak_ns_t length;
};

/* On the monotonic clock. */
struct hang_pauses {
    pak_ns_t awake_at; /* of the last note */
    struct hang_pause *items;
    size_t count;
};

/* Notes a pause if much more than `slept` has passed since the last note. Returns the time. */
pak_ns_t hang_pauses_note(struct hang_pauses *pauses, pak_ns_t slept);

/* How far before the last note one must go to have been awake for `duration`. */
pak_ns_t hang_pauses_stretch(struct hang_pauses const *pauses, pak_ns_t duration);

void hang_pauses_free(struct hang_pauses *pauses);

#endif
