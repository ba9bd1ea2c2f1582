/* Measures a step: what each timer has gained, over all threads, since the step before. */
#ifndef PAK_OUTPUT_FILES_STEP_METER_H
#define PAK_OUTPUT_FILES_STEP_METER_H

#include "output/files/step_sum.h"
#include "record/recorder.h"

/* It starts as all zero. */
struct pak_step_meter {
    struct pak_timer_sample *totals; /* by timer, as of the last step */
    struct pak_timer_sample *scratch;
    int timer_capacity;
    pak_ns_t last_end;
};

/* Ends `step` and puts it in `result`, or drops it if that is NULL. Returns false without
 * memory. */
bool pak_step_meter_read(struct pak_step_meter *meter, struct pak_recorder *recorder,
                         struct pak_step_row step, struct pak_step_sum *result);

void pak_step_meter_destroy(struct pak_step_meter *meter);

#endif
