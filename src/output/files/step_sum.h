/* The sum of one or more neighbouring steps: their length, and the time of each timer that ran
 * in them. All zero is the empty sum. Functions that return false have run out of memory. */
#ifndef PAK_OUTPUT_FILES_STEP_SUM_H
#define PAK_OUTPUT_FILES_STEP_SUM_H

#include "format/step_text.h"

struct pak_timer_sum {
    int index;
    struct pak_name const *name;
    uint64_t calls;
    pak_ns_t inclusive;
    pak_ns_t exclusive;
};

struct pak_step_sum {
    uint64_t count; /* less than from `first` to `last` if a stalled disk has cost steps */
    uint64_t first;
    uint64_t last;
    char *datetime; /* of the last */
    pak_ns_t tstart;
    pak_ns_t tend;
    pak_ns_t length;
    pak_ns_t longest;
    struct pak_timer_sum *timers; /* by rising index */
    size_t timer_count;
    size_t timer_capacity;
};

struct pak_step_text {
    char *bytes;
    size_t length;
    size_t capacity;
};

/* Makes the sum that of the one step, with no timers yet but room for `timers` of them. */
bool pak_step_sum_start(struct pak_step_sum *sum, struct pak_step_row const *step, size_t timers);

/* Adds steps that come after those of the sum. */
bool pak_step_sum_add(struct pak_step_sum *sum, struct pak_step_sum const *later);

/* Clearing keeps the memory, and is async-signal-safe. */
void pak_step_sum_clear(struct pak_step_sum *sum);
void pak_step_sum_destroy(struct pak_step_sum *sum);

/* Makes room for PAK_LINE_BYTES more. */
bool pak_step_text_reserve(struct pak_step_text *text);

/* Appends the sum's rows, with the further columns if the file `is_merged`. */
bool pak_step_text_add(struct pak_step_text *text, struct pak_step_sum const *sum, bool is_merged);

#endif
