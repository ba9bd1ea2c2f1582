/* The times in which `pak hang --watch` did not run. A batch system that suspends a job suspends
 * its watcher too, so they do not count against the job. A frozen cgroup gets no signal, so pauses
 * are detected from the clock; a very slow read of the run also counts as one. */
#ifndef PAK_ANALYSIS_HANG_PAUSES_H
#define PAK_ANALYSIS_HANG_PAUSES_H

#include "read/row.h"

struct hang_pause {
    pak_ns_t end;
    pak_ns_t length;
};

/* All times are on the monotonic clock. */
struct hang_pauses {
    pak_ns_t awake_at;        /* when hang_pauses_note last ran */
    struct hang_pause *items; /* to be freed */
    size_t count;
};

/* Notes a pause if much more than `slept` has passed since the last note. Returns the time. */
pak_ns_t hang_pauses_note(struct hang_pauses *pauses, pak_ns_t slept);

/* Lengthens `duration`, counted back from `awake_at`, by the pauses that fall within it. */
pak_ns_t hang_pauses_stretch(struct hang_pauses const *pauses, pak_ns_t duration);

#endif
