/* Takes a run's snapshots one process at a time, so that a caller can add up the timers and fields
 * of any number of ranks without holding them all. */
#ifndef PAK_MODEL_PROCESSES_H
#define PAK_MODEL_PROCESSES_H

#include "model/snapshot.h"

/* The readable snapshots of one world rank, in the order of their paks; at least one. */
struct pak_process {
    int rank;
    struct pak_snapshot const **paks;
    size_t pak_count;
};

typedef void pak_process_visitor(void *context, struct pak_process const *process);

/* As pak_snapshots_take. After its visit a snapshot loses its `recent` rows, and what
 * pak_totals_drop_details frees. */
bool pak_processes_visit(struct pak_snapshots *snapshots, struct pak_run *run, unsigned wanted,
                         pak_process_visitor *visit, void *context);

#endif
