/* The settings: the values of the YAC_PAK_* environment variables. */
#ifndef PAK_API_SETTINGS_H
#define PAK_API_SETTINGS_H

#include "output/files/plan.h"

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>

enum pak_clock_choice { PAK_CLOCK_AUTO, PAK_CLOCK_MONOTONIC };

enum pak_forward_choice { PAK_FORWARD_NONE, PAK_FORWARD_NVTX };

enum {
    PAK_DEFAULT_CAPACITY = 4096,
    PAK_MAX_CAPACITY = 1 << 26,
    PAK_RUN_NAME_BYTES = 200,
    PAK_REPORT_SETTING_BYTES = 256
};

/* It holds no pointer, so that it can be broadcast. Switches and words are kept as numbers. */
struct pak_settings {
    int64_t trace;
    int64_t level; /* 0, or the finest pak_trace_level_t kept */
    int64_t setup;
    int64_t capacity; /* 0: what pak_new was given */
    int64_t stride;
    int64_t flush_time;
    int64_t config;
    int64_t write_mode;
    int64_t verbose;
    int64_t max_bytes;
    int64_t clock;
    int64_t interval;   /* ns */
    int64_t standstill; /* ns */
    int64_t signals;
    int64_t sync;
    int64_t stacks;
    int64_t sample; /* Hz; 0: off */
    int64_t forward;
    char dir[PATH_MAX];
    char filter[PATH_MAX];
    char report[PAK_REPORT_SETTING_BYTES];
    char run[PAK_RUN_NAME_BYTES + 1]; /* empty: the launch's id */
    char component[PATH_MAX];         /* empty: the executable's name */
};

/* With `warn`, it logs each bad value and unknown name. */
void pak_settings_read(struct pak_settings *settings, bool warn);

/* Settles the capacity between the variable and pak_new's argument. */
void pak_settings_apply_capacity(struct pak_settings *settings, int argument);

void pak_settings_log(struct pak_settings const *settings);

/* Gives what the output needs of the settings, which must outlive it. */
struct pak_output_options pak_settings_for_output(struct pak_settings const *settings);

#endif
