/* One row of either CSV kind. To read a further column, add a member here and a line to
 * the table in read_row.c. */
#ifndef PAK_FORMAT_READ_ROW_H
#define PAK_FORMAT_READ_ROW_H

#include "base/nanoseconds.h"
#include "format/read_text.h"

#include <stdbool.h>

/* An empty or absent number, and an empty or absent time. */
#define PAK_NO_NUMBER INT64_C(-1)
#define PAK_NO_TIME INT64_MIN

struct pak_row {
    int64_t rank; /* in the pak's communicator; the world rank is in the header */
    int64_t thread;
    int64_t id;
    struct pak_text component;
    int64_t type; /* a pak_event_type_t */
    struct pak_text name;
    struct pak_text grid;
    int64_t put_idx;
    struct pak_text datetime;
    int64_t action;
    int64_t depth;
    pak_ns_t tstart;
    pak_ns_t tend; /* PAK_NO_TIME while in progress, as is the duration */
    pak_ns_t duration;
};

/* Moves the row's texts into the pool, so that it outlives the reader's buffer. */
void pak_row_keep(struct pak_row *row, struct pak_pool *pool);

#endif
