/* Brings all ranks' times onto one clock: that of rank 0 of the run's first pak. */
#ifndef PAK_MODEL_TIME_AXIS_H
#define PAK_MODEL_TIME_AXIS_H

#include "model/snapshot.h"

/* All zero is a new one. */
struct pak_aligner {
    void *processes; /* a tree of each world rank's first snapshot */
    struct pak_snapshot const *first;
    struct pak_root *roots; /* by part */
    size_t root_count;
};

/* Gives a snapshot that was taken with PAK_READ_CLOCKS its timescale, and frees the readings that
 * went into it. Each pak's first rank must come before its others, and after the earlier paks of
 * its process. Timescales outlast the aligner, but refer to each other. */
void pak_aligner_add(struct pak_aligner *aligner, struct pak_snapshot *snapshot);
void pak_aligner_free(struct pak_aligner *aligner);
void pak_timescale_free(struct pak_timescale *timescale);

/* The result still counts from the `origin` of the snapshot's own pak. Monotonic for any real
 * drift. PAK_NO_TIME stays, and so do all times of a snapshot without a timescale. */
pak_ns_t pak_corrected_time(struct pak_snapshot const *snapshot, pak_ns_t time);
bool pak_corrects_times(struct pak_snapshot const *snapshot);

/* The error of such a time, by the clock readings; doc/clocks.md has what that assumes. */
pak_ns_t pak_time_uncertainty(struct pak_snapshot const *snapshot);

/* Otherwise its times rest on its wall clock alone. */
bool pak_clock_was_compared(struct pak_snapshot const *snapshot);

#endif
