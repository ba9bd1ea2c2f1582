/* Finds what a rank has waited on since the last measurement, from the rings and the open events,
 * so that the hot path does nothing for it. The threads' waits add up. Async-signal-safe, and for
 * one caller at a time. */
#ifndef PAK_OUTPUT_FILES_WAIT_METER_H
#define PAK_OUTPUT_FILES_WAIT_METER_H

#include "output/files/call_kinds.h"
#include "output/files/recent_calls.h"

/* A zeroed struct has measured nothing yet. Most of its pages are touched only when needed. */
struct pak_wait_meter {
    struct pak_recent_calls calls;
    struct pak_call_kinds kinds;
};

/* Adds to `waits`, and returns the time up to which it has counted the first thread's. The others
 * are read just after that. Nothing was recorded before `began`. */
pak_ns_t pak_wait_meter_measure(struct pak_wait_meter *meter, struct pak_recorder *recorder,
                                int world_rank, pak_ns_t began, struct pak_waits *waits);

#endif
