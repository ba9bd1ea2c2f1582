/* Which rows a trace lacks. A thread numbers its events as they start, so losses show as gaps in
 * the ids. Up to the first gap, events can be numbered by counting from the start. After the last
 * gap, they can be numbered by counting back from the totals:
 *
 *     rows   0 1 2 3 . . . 7 8 . . 11 12 13
 *                  ^ until         ^ since
 */
#ifndef PAK_MODEL_LOST_ROWS_H
#define PAK_MODEL_LOST_ROWS_H

#include "model/events.h"

/* The ids that were read, as ranges. A zeroed struct is empty. */
struct pak_row_ids {
    struct pak_id_range *ranges;
    size_t count;
    size_t merged_count; /* after the last sort */
    int64_t finished_rows;
    pak_ns_t last_finished;
};

void pak_row_ids_add(struct pak_row_ids *ids, struct pak_slice const *slice);
void pak_row_ids_free(struct pak_row_ids *ids);

/* A stretch of the run in which events lack rows. All zero is none. */
struct pak_stretch {
    pak_ns_t from, to;
    bool exists;
};

/* Widens `stretch` to cover the other too. */
void pak_stretch_cover(struct pak_stretch *stretch, struct pak_stretch other);

struct pak_lost_rows {
    int64_t count;
    bool is_damaged;   /* the file lacks rows that were written to it */
    bool keeps_newest; /* nothing is lost after the last gap */
    pak_ns_t until;    /* no event that started up to this time is missing */
    pak_ns_t since;    /* with `keeps_newest`, none that started since is missing */
    struct pak_stretch only_totals;
};

/* Call it after the last event. The times are for one thread, or for all with PAK_NO_NUMBER. */
struct pak_lost_rows pak_lost_rows_find(struct pak_row_ids *ids, struct pak_events const *events,
                                        int64_t thread);

/* Why a rank's trace lacks rows and what would keep them, as a clause. */
char const *pak_why_rows_are_lost(struct pak_snapshot const *snapshot);

/* Whether the rank says that it could not write all its rows. */
bool pak_has_dropped_rows(struct pak_comments const *comments);

#endif
