/* One rank's events, streamed, with its clock's drift taken out of their times:
 *
 *     pak_events_open(&events, run, snapshot);
 *     while (pak_events_next(&events, &row))
 *         ...
 *     pak_events_close(&events);
 *
 * The finished rows come first, each thread's in order of completion. Then come those that
 * were still open, whose tend is PAK_NO_TIME. Problems are added to the run. */
#ifndef PAK_MODEL_EVENTS_H
#define PAK_MODEL_EVENTS_H

#include "model/time_axis.h"

/* What the snapshot must have been taken with. */
enum { PAK_READ_EVENTS = PAK_READ_CLOCKS | PAK_READ_TAIL };

struct pak_events {
    struct pak_snapshot const *snapshot;
    struct pak_reader reader;
    bool has_reader;
    bool is_reading;
    size_t next_open;
    bool *has_ended; /* by open row; NULL if there are none */
};

void pak_events_open(struct pak_events *events, struct pak_run *run,
                     struct pak_snapshot const *snapshot);

/* The row's texts last until the next call. */
bool pak_events_next(struct pak_events *events, struct pak_row *row);
void pak_events_close(struct pak_events *events);

#endif
