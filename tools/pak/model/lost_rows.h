/* The stretch of a trace in which no event is missing, so that an event's place among its like
 * can be counted. A thread numbers its events as they start, so losses show as gaps in the ids. */
#ifndef PAK_MODEL_LOST_ROWS_H
#define PAK_MODEL_LOST_ROWS_H

#include "model/snapshot.h"
#include "util/sorter.h"

/* By the events' starts. It reaches the rank's first event or else its last. */
struct export_whole {
    pak_ns_t since;
    pak_ns_t until;
    bool lacks_start; /* then count back from the totals */
    bool lacks_end;
};

static inline bool export_is_whole_at(struct export_whole const *whole, pak_ns_t time)
{
    return time >= whole->since && time <= whole->until;
}

/* A roll call of one snapshot's rows. */
struct export_roll {
    struct pak_snapshot const *snapshot;
    int64_t finished_rows;
    struct pak_sorter *entries; /* NULL if the rank has lost nothing */
};

struct export_roll export_roll_new(struct pak_snapshot const *snapshot);
void export_roll_add(struct export_roll *roll, struct pak_row const *row, bool is_unfinished);
struct export_whole export_roll_finish(struct export_roll *roll, bool is_damaged);

#endif
