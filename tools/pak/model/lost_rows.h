/* Which rows a trace lacks. A thread numbers its events as they start, so losses show as gaps in
 * the ids. Before the first gap an event's place among its like can be counted from the start, and
 * after the last gap back from the totals:
 *
 *     rows   0 1 2 3 . . . 7 8 . . 11 12 13
 *                  ^ until         ^ since
 */
#ifndef PAK_MODEL_LOST_ROWS_H
#define PAK_MODEL_LOST_ROWS_H

#include "model/events.h"

/* The ids that were read, as ranges. All zero is empty. */
struct pak_row_ids {
    struct pak_id_range *ranges;
    size_t count;
    size_t merged_count; /* after the last sort */
    int64_t finished_rows;
};

void pak_row_ids_add(struct pak_row_ids *ids, struct pak_slice const *slice);
void pak_row_ids_free(struct pak_row_ids *ids);

struct pak_lost_rows {
    int64_t count;
    bool is_damaged;   /* the file lacks rows that were written to it */
    bool keeps_newest; /* nothing is lost after the last gap */
    pak_ns_t until;    /* no event is missing that started up to then */
    pak_ns_t since;    /* nor, with `keeps_newest`, from then on */
};

/* After the last event. The times are those of one thread, or for PAK_NO_NUMBER of all. */
struct pak_lost_rows pak_lost_rows_find(struct pak_row_ids *ids, struct pak_events const *events,
                                        int64_t thread);

/* Whether the rank says that it could not write all its rows. */
bool pak_has_dropped_rows(struct pak_comments const *comments);

#endif
