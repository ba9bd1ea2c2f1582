/* All steps so far in bounded memory, from which a full step file is written anew. Each bin holds
 * `width` steps, and when the bins' rows outgrow their room, neighbours are merged in pairs:
 *
 *     |1 2|3 4|5 6|7 8|9 10|   becomes   |1 2 3 4|5 6 7 8|9 10
 *
 * Reading the file back instead would keep the model waiting for seconds. */
#ifndef PAK_OUTPUT_FILES_STEP_HISTORY_H
#define PAK_OUTPUT_FILES_STEP_HISTORY_H

#include "output/files/step_sum.h"

/* It starts as all zero. Functions that return false have run out of memory. */
struct pak_step_history {
    char *packed; /* the full bins */
    size_t packed_bytes;
    size_t capacity;
    struct pak_step_sum open; /* the bin after them */
    uint64_t width;
    uint64_t full_bytes;    /* the rows of the full bins */
    uint64_t largest_bytes; /* the most that one bin's rows have taken */
    struct pak_step_text scratch;
};

/* Returns the bytes that the file's rows may take, given that the limit leaves them `allowed` and
 * that the next step takes `step_bytes`. A limit that holds only a few steps is raised, as it would
 * have the file written anew at nearly every step. */
uint64_t pak_step_history_room(struct pak_step_history const *history, uint64_t allowed,
                               uint64_t step_bytes);

/* Adds one step, and keeps the rows within half the file's room. */
bool pak_step_history_add(struct pak_step_history *history, struct pak_step_sum const *step,
                          uint64_t allowed);

/* Appends the rows of all bins. */
bool pak_step_history_put(struct pak_step_history *history, struct pak_step_text *text);

void pak_step_history_destroy(struct pak_step_history *history);

#endif
