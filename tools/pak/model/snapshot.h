/* One rank's header, status, totals and open events in one pak, without a scan of its trace. */
#ifndef PAK_MODEL_SNAPSHOT_H
#define PAK_MODEL_SNAPSHOT_H

#include "model/run.h"

enum { PAK_RECENT_ROWS = 4 };

/* Add this flag to those of comments.h to always read the trace's tail. That fills `recent`, takes
 * the trace's status and totals if newer, and removes from `open` what has finished. */
enum { PAK_READ_TAIL = 256 };

/* All texts, those of rows too, are in the run's pool. */
struct pak_snapshot {
    struct pak_rank_files files; /* with pooled names */
    unsigned wanted;

    /* False if neither file gave a header. Nothing below is then known but header.rank. */
    bool readable;
    /* The open file exists but its rows cannot be trusted: what is open is unknown. */
    bool open_unknown;
    bool totals_unknown; /* likewise for its totals, and the trace has none that are as new */
    pak_ns_t modified;   /* the latest mtime of the files read, since 1970 */

    /* From the open file, or from the trace if that is newer or the only one. A readable
     * rank has header.rank and header.world_rank; it may lack the status and totals. */
    struct pak_comments comments;
    /* These three are set by processes.c. */
    char const *component;           /* the header's or, if that has no name, its process's */
    pak_ns_t offset;                 /* of its origin from the run's */
    struct pak_timescale *timescale; /* needs PAK_READ_CLOCKS */
    struct pak_row *open; /* the threads' stacks, then their requests; by thread and id */
    size_t open_count;
    size_t stack_count;     /* open[stack_count] is the first for which pak_row_is_request holds */
    struct pak_row *recent; /* the last finished rows, oldest first; needs the tail */
    size_t recent_count;
    bool recent_are_latest; /* of all threads, as the open file gives them if the trace may not */
    /* These two need the tail, and may be PAK_NO_TIME. See elapsed.h for what they give. */
    pak_ns_t last_row_time; /* the latest in the open rows and the last finished ones */
    pak_ns_t init_row_end;  /* of MPI_Init, if the trace starts with it */
};

/* Reads the open file, and the trace's tail only where that is missing or damaged. Problems are
 * added to the run. */
void pak_snapshot_take(struct pak_snapshot *snapshot, struct pak_run *run,
                       struct pak_rank_files files, unsigned wanted);

/* Its timescale is not its own, and stays. */
void pak_snapshot_free(struct pak_snapshot *snapshot);

static inline bool pak_has_mode(struct pak_snapshot const *snapshot, char const *mode)
{
    return strcmp(snapshot->comments.header.mode, mode) == 0;
}

/* Whether its puts, gets and setup events are a coupler's calls under `pak run`. Whatever they wait
 * for then shows in the MPI calls within them. */
static inline bool pak_has_coupler(struct pak_snapshot const *snapshot)
{
    return snapshot->comments.totals.coupler && snapshot->comments.totals.coupler[0];
}

/* Whether it ended by pak_delete or by an exit, and so will write nothing more. */
static inline bool pak_has_closed(struct pak_snapshot const *snapshot)
{
    int64_t const state = snapshot->comments.status.state;
    return state == PAK_STATE_FINISHED || state == PAK_STATE_EXITED;
}

#endif
