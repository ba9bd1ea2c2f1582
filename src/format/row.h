/* The rows of both CSV kinds. */
#ifndef PAK_FORMAT_ROW_H
#define PAK_FORMAT_ROW_H

#include "record/event.h"

enum { PAK_FORMAT_VERSION = 1 };

/* Room for any one row, comment or header: four names at their worst, and the rest. */
enum { PAK_LINE_BYTES = 4 * PAK_CELL_BYTES(PAK_MAX_NAME_BYTES) + 4096 };

enum pak_column {
    PAK_COLUMN_RANK,
    PAK_COLUMN_THREAD,
    PAK_COLUMN_ID,
    PAK_COLUMN_COMPONENT,
    PAK_COLUMN_TYPE,
    PAK_COLUMN_NAME,
    PAK_COLUMN_GRID,
    PAK_COLUMN_PUT_IDX,
    PAK_COLUMN_DATETIME,
    PAK_COLUMN_ACTION,
    PAK_COLUMN_DEPTH,
    PAK_COLUMN_TSTART,
    PAK_COLUMN_TEND,
    PAK_COLUMN_DURATION,
    PAK_COLUMN_COUNT
};

extern char const *const pak_column_names[PAK_COLUMN_COUNT];

char const *pak_event_type_name(int type);

/* What all rows of a rank share. */
struct pak_row_context {
    int rank;
    struct pak_name const *component; /* NULL: unnamed */
    pak_ns_t origin;                  /* on this rank's CLOCK_MONOTONIC */
    bool with_mpi;
};

char *pak_put_column_names(char *out, bool with_mpi);
char *pak_put_finished_row(char *out, struct pak_row_context const *context,
                           struct pak_event const *event);
char *pak_put_open_row(char *out, struct pak_row_context const *context,
                       struct pak_event const *event);

/* The millisecond of the time last written, which rows in quick succession share. */
struct pak_recent_time {
    uint64_t end; /* 0 at first */
    size_t length;
    char text[16];
};

/* pak_put_finished_row, for one of many. */
char *pak_put_next_row(char *out, struct pak_row_context const *context,
                       struct pak_recent_time *recent, struct pak_event const *event);

/* The length of the first of our own rows in `rows`, or 0 if it is cut short. */
size_t pak_row_length(char const *rows, size_t length);

/* Copies one of our own rows, with `component` in place of the placeholder. */
char *pak_put_renamed_row(char *out, char const *row, size_t length,
                          struct pak_name const *component);

#endif
