/* The time steps' file, and what the totals say of steps and metadata. */
#ifndef PAK_FORMAT_STEP_TEXT_H
#define PAK_FORMAT_STEP_TEXT_H

#include "format/comments.h"
#include "record/run_facts.h"

struct pak_step_row {
    uint64_t step;
    char const *datetime;
    pak_ticks_t ticks; /* the step's end */
    pak_ns_t tstart;
    pak_ns_t tend;
    struct pak_name const *timer; /* NULL in the step's own row */
    uint64_t calls;
    pak_ns_t inclusive; /* in the step's own row, its length */
    pak_ns_t exclusive;

    /* A row of a merged file is the sum of this many steps, up to `step`. In other files it is 0.
     */
    uint64_t step_count;
    uint64_t first_step;
    pak_ns_t longest_step;
};

char *pak_put_step_header(char *out, char const *run_id, struct pak_place const *place,
                          char const *component, bool is_merged);
char *pak_put_step_row(char *out, struct pak_step_row const *row);

char *pak_put_step_summary(char *out, struct pak_step_summary const *steps, pak_ns_t origin);
char *pak_put_metadata(char *out, uint64_t number, struct pak_name const *key, char const *value);

#endif
