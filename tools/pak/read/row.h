/* One row of a trace or open file. To read a further column, add a member here and a line to the
 * table in row_parser.c. */
#ifndef PAK_READ_ROW_H
#define PAK_READ_ROW_H

#include "record/event.h"
#include "util/pool.h"

/* An empty or absent number, and an empty or absent time. */
#define PAK_NO_NUMBER INT64_C(-1)
#define PAK_NO_TIME INT64_MIN

/* Some 73 years, so that a few times can be added or subtracted without overflow. */
#define PAK_LONGEST_SECONDS (INT64_MAX / 4 / PAK_SECOND)

struct pak_row {
    int64_t rank; /* in the pak's communicator; the world rank is in the header */
    int64_t thread;
    int64_t id;
    struct pak_text component;
    int64_t type; /* a pak_event_type_t, PAK_EVENT_TYPE_MPI or PAK_EVENT_TYPE_MESSAGE */
    struct pak_text name;
    struct pak_text grid;
    int64_t put_idx;
    struct pak_text datetime;
    int64_t action;
    int64_t depth;
    pak_ns_t tstart;
    pak_ns_t tend; /* PAK_NO_TIME while in progress, as is the duration */
    pak_ns_t duration;

    /* Only the MPI and MESSAGE rows of a preloaded run have these. */
    int64_t peer; /* a world rank or PAK_WILDCARD */
    int64_t tag;  /* may be PAK_WILDCARD too */
    int64_t comm;
    int64_t seq;
    int64_t bytes;
    int64_t role; /* an enum pak_role; PAK_ROLE_NONE if absent */
    int64_t awaited_by;
    pak_ns_t completed;
    int64_t polls;
    pak_ns_t last_poll;
    int64_t site;
};

/* Whether, in an open file, it is a pending request or a probe pattern, and so not part of its
 * thread's stack. */
static inline bool pak_row_is_request(struct pak_row const *row)
{
    return row->role == PAK_ROLE_ISEND || row->role == PAK_ROLE_IRECV ||
           row->role == PAK_ROLE_ICOLLECTIVE ||
           (row->type == PAK_EVENT_TYPE_MESSAGE && row->role == PAK_ROLE_PROBE);
}

static inline bool pak_row_moves_data(struct pak_row const *row)
{
    return row->action > INT32_MAX || pak_action_moves_data((int)row->action);
}

#endif
