/* The step file, timer_stats_<component>.csv: the time of each timer in each step, written by a
 * component's first rank. The model's thread composes a step's rows, and a job writes them. */
#ifndef PAK_OUTPUT_FILES_STEP_FILE_H
#define PAK_OUTPUT_FILES_STEP_FILE_H

#include "format/step_text.h"
#include "output/files/file.h"
#include "output/files/plan.h"

struct pak_step_file {
    /* Only the composing thread uses these. */
    struct pak_timer_sample *totals; /* by timer, as of the last step */
    struct pak_timer_sample *scratch;
    int timer_capacity;
    pak_ns_t last_end;

    /* The text belongs to the writing thread while `is_pending`, and else to the composing one. */
    char *text;
    size_t length;
    size_t capacity;
    atomic_bool is_pending;

    /* Only the writing thread changes these. */
    struct pak_file file;
    uint64_t size;
    atomic_bool takes_no_more; /* another rank writes it, or it is full, or a write has failed */
};

void pak_step_file_init(struct pak_step_file *steps);
void pak_step_file_destroy(struct pak_step_file *steps);

/* Returns whether this rank may be the one to write the file, as far as it knows without I/O. */
bool pak_step_file_is_wanted(struct pak_step_file *steps, struct pak_output_plan const *plan);

/* A step is skipped if the one before is still pending. Returns 0 or an error. */
int pak_step_file_compose(struct pak_step_file *steps, struct pak_output_plan const *plan,
                          struct pak_step_row step);

void pak_step_file_write(struct pak_step_file *steps, struct pak_output_plan *plan);

/* Takes the result of an operation on the file. A failure is logged, and ends the file. */
void pak_step_file_check(struct pak_step_file *steps, struct pak_output_plan *plan, int error);

#endif
