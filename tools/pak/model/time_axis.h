/* The run's one time axis: the clock of rank 0 of its first pak, since its earliest origin. */
#ifndef PAK_MODEL_TIME_AXIS_H
#define PAK_MODEL_TIME_AXIS_H

#include "model/snapshot.h"
#include "util/numbering.h"

/* A zeroed struct is a new aligner. */
struct pak_aligner {
    struct pak_numbering world_ranks;
    struct pak_root *oldest; /* by that number: the first snapshot of the process */
    size_t process_count;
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

/* Converts a time in the snapshot's files to the run's axis, keeping the order for any real drift.
 * PAK_NO_TIME is unchanged. Without a timescale, only the origin is corrected. */
pak_ns_t pak_axis_time(struct pak_snapshot const *snapshot, pak_ns_t time);

/* Whether pak_axis_time leaves all of the snapshot's times unchanged. */
bool pak_has_axis_times(struct pak_snapshot const *snapshot);

/* The error of pak_axis_time, by the clock readings. doc/clocks.md lists the assumptions. */
pak_ns_t pak_time_uncertainty(struct pak_snapshot const *snapshot);

/* Whether its clock was compared with its pak's first rank, or only the wall clocks align them. */
bool pak_clock_was_compared(struct pak_snapshot const *snapshot);

#endif
