/* One snapshot's events, streamed, with their times on the run's axis:
 *
 *     pak_events_open(&events, run, snapshot);
 *     while (pak_events_next(&events, &slice))
 *         ...
 *     pak_events_close(&events);
 *
 * The finished ones come first, each thread's in order of completion. Then come those that were
 * still open, outermost first. Problems are added to the run. */
#ifndef PAK_MODEL_EVENTS_H
#define PAK_MODEL_EVENTS_H

#include "model/time_axis.h"

/* Take the snapshot with these flags. */
enum { PAK_READ_EVENTS = PAK_READ_CLOCKS | PAK_READ_TAIL };

/* A row whose tend is always set. An unfinished row ends at its last poll or at the rank's last
 * sign of life, and a request's row at the end of the call that started it. */
struct pak_slice {
    struct pak_row row;
    pak_ns_t done; /* when its request completed, or was last seen pending; else tend */
    bool is_unfinished;
};

/* Whether the operation is known to have ended at `done`, unlike a freed request. */
static inline bool pak_slice_is_done(struct pak_slice const *slice)
{
    return !slice->is_unfinished &&
           (!pak_row_is_request(&slice->row) || slice->row.completed != PAK_NO_TIME);
}

struct pak_events {
    struct pak_snapshot const *snapshot;
    struct pak_reader reader;
    bool has_reader;
    bool is_reading;
    bool has_axis_times;
    pak_ns_t last_seen; /* the rank's last sign of life so far */
    size_t next_open;
    bool *has_ended; /* by open row; NULL if there are none */
};

/* Announces the snapshot's trace as part of a walk; see pak_run_end_walk. */
void pak_events_expect(struct pak_run *run, struct pak_snapshot const *snapshot);

void pak_events_open(struct pak_events *events, struct pak_run *run,
                     struct pak_snapshot const *snapshot);

/* The row's texts last until the next call. */
bool pak_events_next(struct pak_events *events, struct pak_slice *slice);
void pak_events_close(struct pak_events *events);

#endif
