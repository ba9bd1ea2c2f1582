/* What a rank's output needs to know of its pak. All of it outlives the output. */
#ifndef PAK_OUTPUT_FILES_PLAN_H
#define PAK_OUTPUT_FILES_PLAN_H

#include "api/settings.h"
#include "base/problems.h"
#include "format/comments.h"
#include "output/files/run_directory.h"
#include "record/recorder.h"

struct pak_output_plan {
    struct pak_settings settings;
    struct pak_run run;
    struct pak_place place;
    struct pak_clock_offset alignment;
    char mpi_version[256];
    struct pak_recorder *recorder;
    struct pak_problems problems;
};

/* The shared origin on this rank's CLOCK_MONOTONIC. */
static inline pak_ns_t pak_plan_origin(struct pak_output_plan const *plan)
{
    return plan->run.origin + plan->alignment.offset;
}

#endif
