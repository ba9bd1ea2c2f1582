/* All that a rank's output needs to know of its pak. The pak fills it in, and keeps it for as
 * long as the output lives. */
#ifndef PAK_OUTPUT_FILES_PLAN_H
#define PAK_OUTPUT_FILES_PLAN_H

#include "base/problems.h"
#include "format/comments.h"
#include "output/files/run_directory.h"
#include "record/recorder.h"

#include <cJSON.h>

enum pak_write_mode {
    PAK_MODE_AT_FINALIZE,
    PAK_MODE_INSTANT,
    PAK_MODE_LIVE,
    PAK_MODE_FLIGHT,
    PAK_MODE_COUNT
};

struct pak_output_options {
    enum pak_write_mode write_mode;
    char const *write_mode_name;
    int64_t stride;
    pak_ns_t interval;
    pak_ns_t standstill;
    uint64_t max_bytes;      /* of one file; 0: no limit */
    uint64_t max_step_bytes; /* of the step file; 0: no limit */
    bool is_sparing;         /* as the write mode has it; see struct pak_mode */
    bool measures_flush_time;
    bool catches_signals;
    bool records_stacks;
    int sample_rate; /* in hertz; 0: off */

    /* The metadata lists all settings, which this gives as JSON, or as NULL without memory. */
    cJSON *(*settings_to_json)(void const *settings);
    void const *settings;
};

struct pak_output_plan {
    struct pak_output_options options;
    struct pak_run_directory directory;
    struct pak_place place;
    struct pak_clock_offset alignment;
    char mpi_version[256];
    struct pak_recorder *recorder;
    struct pak_problems problems;
};

/* Returns the origin that all ranks share, on this rank's CLOCK_MONOTONIC. */
static inline pak_ns_t pak_plan_origin(struct pak_output_plan const *plan)
{
    return plan->directory.origin + plan->alignment.offset;
}

/* Ranks on standby create their files in two rounds of this length, a thousand ranks a second. */
static inline pak_ns_t pak_standby_round(int64_t world_size, pak_ns_t interval)
{
    return world_size * PAK_MILLISECOND > interval ? world_size * PAK_MILLISECOND : interval;
}

/* Each rank notices a standstill up to an interval late, so that much lies between the rounds. */
static inline pak_ns_t pak_standby_second_round_start(int64_t world_size, pak_ns_t interval)
{
    return pak_standby_round(world_size, interval) + interval;
}

#endif
