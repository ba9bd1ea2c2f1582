/* Where each rank stands, at a cost that does not depend on the length of its trace. */
#ifndef PAK_MODEL_SNAPSHOT_H
#define PAK_MODEL_SNAPSHOT_H

#include "model/run.h"

enum { PAK_RECENT_ROWS = 4 };

/* With PAK_READ_TIMERS and its like: do pak_snapshot_read_tail at once. */
enum { PAK_READ_TAIL = 256 };

/* All texts, those of rows too, are in the run's pool. */
struct pak_snapshot {
    struct pak_rank_files files; /* with pooled names */
    unsigned wanted;

    /* False if neither file gave a header. Nothing below is then known but header.rank. */
    bool readable;
    /* The open file exists but its rows cannot be trusted: what is open is unknown. */
    bool open_unknown;
    bool tail_read;
    pak_ns_t modified; /* the latest mtime of the files read, since 1970 */

    /* From the open file, or from the trace if that is newer or the only one. A readable
     * rank has header.rank and header.world_rank; it may lack the status and totals. */
    struct pak_comments comments;
    struct pak_timescale *timescale; /* needs PAK_READ_CLOCKS */
    struct pak_row *open; /* the stacks by thread, outermost first; then the requests likewise */
    size_t open_count;
    size_t stack_count;     /* open[stack_count] is the first for which pak_row_is_request holds */
    struct pak_row *recent; /* the last finished rows, oldest first; needs the tail */
    size_t recent_count;
};

/* One for each of the run's `files`, in that order. A process with several paks has
 * several, with the same world rank. */
struct pak_snapshots {
    struct pak_snapshot *ranks;
    size_t count;
};

/* Reads each open file, and the trace's tail only where that is missing or damaged.
 * Problems are added to the run. Returns false, with no snapshots, on run->refusal. */
bool pak_snapshots_take(struct pak_snapshots *snapshots, struct pak_run *run, unsigned wanted);
void pak_snapshots_free(struct pak_snapshots *snapshots);

/* One of them, for a caller that allocates `ranks` itself. */
void pak_snapshot_take(struct pak_snapshot *snapshot, struct pak_run *run,
                       struct pak_rank_files files, unsigned wanted);

/* Fills `recent`, takes the trace's status and totals if they are newer, and removes from
 * `open` what the trace shows to have finished. Call it before relying on a dead rank's
 * open rows. A second call does nothing. Returns false on run->refusal. */
bool pak_snapshot_read_tail(struct pak_snapshot *snapshot, struct pak_run *run);

#endif
