/* The directory that holds a pak's files, and how a pak claims one that no other pak and no other
 * launch has. */
#ifndef PAK_OUTPUT_FILES_RUN_DIRECTORY_H
#define PAK_OUTPUT_FILES_RUN_DIRECTORY_H

#include "base/nanoseconds.h"

#include <limits.h>
#include <stdbool.h>

/* Run directories are made in this one, unless the user names another. */
#define PAK_DEFAULT_DIR "pak_trace"

/* `pak run` cannot tell which of its processes is a program's first. So it leaves what it has to
 * say in this variable, for the first rank that notes it in the run's directory. */
#define PAK_NOTICE_VARIABLE "PAK_RUN_NOTICE"

/* It holds no pointer, so that it can be broadcast. */
struct pak_run_directory {
    char run_id[NAME_MAX + 1];
    char path[PATH_MAX];  /* RUN, or RUN/pak-N */
    pak_ns_t wall_origin; /* the same for all paks of a launch */
    pak_ns_t origin;      /* that moment on the claimant's CLOCK_MONOTONIC */
    bool made_shared;     /* the claimant was the first of those that share the directory */
};

/* The rank that claims a directory. */
struct pak_claimant {
    int world_rank;
    int world_size;
    /* If not 0, this many ranks each claim for themselves, without a message, and are to end up
     * in one directory. */
    int sharers;
    pak_ns_t began;       /* on CLOCK_MONOTONIC; the launch's first claim makes it the origin */
    bool is_left_out;     /* by the stride, so that it should not create a file of its own */
    bool has_whole_world; /* every rank of the world is in the pak */
};

/* Makes `parent` absolute and claims a directory in it. An empty `run_name` stands for the
 * launch's name. Returns 0 or an errno value. */
int pak_run_directory_claim(struct pak_run_directory *directory, char parent[PATH_MAX],
                            char const *run_name, struct pak_claimant claimant);

/* On a launch's rank 0, notes the launch in `parent` if that exists. Its latest run is then not
 * mistaken for that of this launch, should no rank get as far as a claim. */
void pak_launch_announce(char const *parent);

/* Returns the size of an announced launch that is newer than that run, or 0. */
int pak_launch_count_unstarted(char const *parent, char const *latest_run);

/* Returns false if that text has been noted in the directory before, by any rank. */
bool pak_run_directory_note(struct pak_run_directory const *directory, char const *text);

/* Gives the path of KIND_COMPONENT_RANK.csv in the directory. A negative rank is left out. */
int pak_run_directory_csv_path(char path[PATH_MAX], struct pak_run_directory const *directory,
                               char const *kind, char const *component, int rank);

#endif
