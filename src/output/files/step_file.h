/* The step file, timer_stats_<component>.csv: the time of each timer in each step, written by a
 * component's first rank. The model's thread measures a step, and a job appends its rows. A file
 * that would pass its limit is replaced by one with the merged steps of the history:
 *
 *     | header | the history, in at most half the room | later steps, appended ...
 */
#ifndef PAK_OUTPUT_FILES_STEP_FILE_H
#define PAK_OUTPUT_FILES_STEP_FILE_H

#include "output/files/file.h"
#include "output/files/plan.h"
#include "output/files/step_history.h"
#include "output/files/step_meter.h"

struct pak_step_file {
    struct pak_step_meter meter; /* only the composing thread uses it */

    /* These belong to the writing thread while `is_pending`, and else to the composing one. */
    struct pak_step_sum step;
    bool may_wait;
    atomic_bool is_pending;

    /* Only the writing thread changes these. */
    struct pak_file file;
    char const *component; /* as when the file was created */
    uint64_t size;
    uint64_t header_size;
    bool is_merged;
    struct pak_step_history history;
    struct pak_step_sum unwritten;
    struct pak_step_text text; /* the rows of `unwritten`, for which the file always has room */
    atomic_bool takes_no_more; /* another rank writes it, or a write has failed */
};

void pak_step_file_init(struct pak_step_file *steps);
void pak_step_file_destroy(struct pak_step_file *steps);

/* Returns whether this rank may be the one to write the file, as far as it knows without I/O. */
bool pak_step_file_is_wanted(struct pak_step_file *steps, struct pak_output_plan const *plan);

/* A step is skipped if the one before is still pending. It `may_wait` if pak_step_file_flush is
 * sure to follow within an interval. Returns 0 or an error. */
int pak_step_file_compose(struct pak_step_file *steps, struct pak_output_plan const *plan,
                          struct pak_step_row step, bool may_wait);

/* Writes the pending step. Once the file has been full, steps that may wait are added up until the
 * next flush instead, or quick steps would fill it again several times a second. */
void pak_step_file_write(struct pak_step_file *steps, struct pak_output_plan *plan);

/* Appends the steps that wait. It needs no heap. */
void pak_step_file_flush(struct pak_step_file *steps, struct pak_output_plan *plan);

/* Takes the result of an operation on the file. A failure is logged, and ends the file. */
void pak_step_file_check(struct pak_step_file *steps, struct pak_output_plan *plan, int error);

#endif
