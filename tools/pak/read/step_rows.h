/* The lines of a timer_stats file, as the library writes them or a spreadsheet saves them. */
#ifndef PAK_READ_STEP_ROWS_H
#define PAK_READ_STEP_ROWS_H

#include "model/steps.h"

enum { PAK_STEP_COLUMNS = 8 };

/* Its texts last until the next row is read. */
struct pak_step_line {
    int64_t step; /* PAK_NO_NUMBER if the line is too damaged to say */
    char const *datetime;
    pak_ns_t tstart;
    pak_ns_t tend;
    struct pak_step_timer timer; /* its name is not pooled yet */
    bool ends_step;
    bool damaged; /* and reported; only `step` is set */
};

struct pak_step_rows {
    struct pak_reader reader; /* has the comments, and takes problems of the file as a whole */
    bool torn;

    /* The rest is private. */
    struct pak_record record;
    size_t damaged_lines;
    size_t cell_of[PAK_STEP_COLUMNS];
};

/* Reads up to the column names. Close it whatever the result; `name` must last until then. */
bool pak_step_rows_open(struct pak_step_rows *rows, struct pak_run *run, char const *name);
bool pak_step_rows_next(struct pak_step_rows *rows, struct pak_step_line *line);
void pak_step_rows_close(struct pak_step_rows *rows);

/* Reports damage to the latest line, and frees `why`. */
void pak_step_rows_reject(struct pak_step_rows *rows, char *why);

#endif
