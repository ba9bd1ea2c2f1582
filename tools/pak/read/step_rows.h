/* The lines of a timer_stats file. Open its reader with this schema. */
#ifndef PAK_READ_STEP_ROWS_H
#define PAK_READ_STEP_ROWS_H

#include "read/file.h"

#define PAK_STEP_SKIPPED "its step is skipped"

extern struct pak_schema const pak_step_schema;

/* The texts last until the next line is read. */
struct pak_step_line {
    int64_t step; /* PAK_NO_NUMBER if the line is too damaged to say */
    struct pak_text datetime;
    pak_ns_t tstart;
    pak_ns_t tend;
    struct pak_text timer;
    int64_t calls;
    pak_ns_t inclusive;
    pak_ns_t exclusive;

    /* A line that ends a step has these even if the file lacks their columns. */
    int64_t step_count;
    int64_t first_step;
    pak_ns_t longest_step;

    bool ends_step;
    bool damaged; /* already reported; only `step` is set */
    struct pak_record record;
};

/* Sets the reader's `torn` if the last line is cut short. */
bool pak_step_line_next(struct pak_reader *reader, struct pak_step_line *line);

#endif
