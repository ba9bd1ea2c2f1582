/* The lines of a timer_stats file, as the library writes them or a spreadsheet saves them. */
#ifndef PAK_STEPS_STEP_ROWS_H
#define PAK_STEPS_STEP_ROWS_H

#include "steps/step_reader.h"

#include <stdio.h>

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
    struct pak_comments comments;
    size_t line; /* where the latest record starts */
    bool torn;

    /* The rest is the reader's own. */
    struct pak_run *run;
    char const *name;
    FILE *file;
    char *record;
    size_t length;
    size_t capacity;
    size_t lines_read;
    size_t damaged_lines;
    bool whole; /* the record had a line end */
    struct pak_dialect dialect;
    size_t cell_count;
    size_t cell_of[PAK_STEP_COLUMNS];
};

/* Reads up to the column names. Close it whatever the result; `name` must last until then. */
bool pak_step_rows_open(struct pak_step_rows *rows, struct pak_run *run, char const *name);
bool pak_step_rows_next(struct pak_step_rows *rows, struct pak_step_line *line);
void pak_step_rows_close(struct pak_step_rows *rows);

/* Adds a problem of the file as a whole to the run, and frees `text`. */
void pak_step_rows_report(struct pak_step_rows *rows, enum pak_severity severity, char *text);

/* The same for damage to the latest line. */
void pak_step_rows_reject(struct pak_step_rows *rows, char *why);

#endif
