/* Streams a timer_stats_<component>.csv, one whole step at a time:
 *
 *     struct pak_step_files files = pak_step_files_find(run);
 *     struct pak_step_reader *reader = pak_step_reader_open(run, files.names[i]);
 *     while (reader && pak_step_reader_next(reader, &step))
 *         ...
 *     pak_step_reader_close(reader);
 *
 * A step that is cut short or has a damaged line is skipped whole. That, gaps, merging and
 * truncation are added to the run's problems. */
#ifndef PAK_MODEL_STEPS_H
#define PAK_MODEL_STEPS_H

#include "model/processes.h"

struct pak_step_files {
    char **names; /* relative to the run, sorted */
    size_t count;
};

struct pak_step_files pak_step_files_find(struct pak_run const *run);
void pak_step_files_free(struct pak_step_files *files);

struct pak_step_timer {
    char const *name; /* in the run's pool */
    int64_t calls;
    pak_ns_t inclusive;
    pak_ns_t exclusive;
};

/* One step, or the sum of `count` that the library has merged. `datetime` and `timers` last until
 * the next call. */
struct pak_step {
    int64_t count;
    int64_t first;
    int64_t number; /* of the last, as is the date */
    char const *datetime;
    pak_ns_t tstart;
    pak_ns_t tend;
    pak_ns_t length; /* without that of any missing steps in between */
    pak_ns_t longest;
    struct pak_step_timer const *timers; /* those that ran in it */
    size_t timer_count;
};

/* These are complete once the last step has been read. */
struct pak_step_source {
    char const *component; /* in the run's pool */
    int64_t world_rank;    /* whose timers these are; PAK_NO_NUMBER if the file does not say */
    int64_t missing_steps; /* before the last whole one */
    int64_t most_merged;   /* the largest count of a pak_step */
    bool torn;             /* the last step was cut short */
    bool truncated;        /* at YAC_PAK_TRACE_MAX_BYTES */
};

static inline bool pak_steps_are_merged(struct pak_step_source const *source)
{
    return source->most_merged > 1;
}

struct pak_step_reader;

/* NULL if the file is of no use, which is added to the run's problems. */
struct pak_step_reader *pak_step_reader_open(struct pak_run *run, char const *name);

/* Puts the times of the following steps on the run's axis. The snapshots need PAK_READ_CLOCKS. */
void pak_step_reader_align(struct pak_step_reader *reader, struct pak_run const *run,
                           struct pak_snapshots const *snapshots);

bool pak_step_reader_next(struct pak_step_reader *reader, struct pak_step *step);
struct pak_step_source const *pak_step_reader_source(struct pak_step_reader const *reader);

/* Takes NULL too. */
void pak_step_reader_close(struct pak_step_reader *reader);

/* Opens the run at `path`, or a steps file as a run of its own. Returns NULL after a message. */
struct pak_run *pak_step_files_open(char const *path, struct pak_step_files *files);

#endif
