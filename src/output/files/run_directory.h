/* Finds a pak a directory that no other pak and no other launch has. */
#ifndef PAK_OUTPUT_FILES_RUN_DIRECTORY_H
#define PAK_OUTPUT_FILES_RUN_DIRECTORY_H

#include "api/settings.h"
#include "base/nanoseconds.h"

/* Holds no pointer, so that it can be broadcast. */
struct pak_run {
    char id[NAME_MAX + 1];
    char directory[PATH_MAX]; /* RUN, or RUN/pak-N */
    pak_ns_t wall_origin;     /* the same for all paks of a launch */
    pak_ns_t origin;          /* that moment on the claimant's CLOCK_MONOTONIC */
    bool made_shared;         /* the claimant was the first of those that share the directory */
};

struct pak_claimant {
    int world_rank;
    int world_size;
    /* If not 0, the size of a world whose ranks each claim for themselves, without a
     * message, and are to end up in one directory. */
    int sharers;
    pak_ns_t began; /* the origin, if it is the launch's first claim; on CLOCK_MONOTONIC */
};

/* Makes settings->dir absolute and claims a place in it. Returns 0 or an errno value. */
int pak_run_claim(struct pak_run *run, struct pak_settings *settings, struct pak_claimant claimant);

/* KIND_COMPONENT_RANK.csv in the run's directory; without the rank if it is negative. */
int pak_run_format_path(char path[PATH_MAX], struct pak_run const *run, char const *kind,
                        char const *component, int rank);

#endif
