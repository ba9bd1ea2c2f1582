/* The shape of one rank's whole run, whatever rows it dropped: bins that follow each other on the
 * run's time axis, with its waiting by component. A process has one history for each of its paks.
 *
 *     counterparts = pak_counterparts_survey(run);
 *     pak_processes_visit(&snapshots, run, PAK_READ_BINS, visit, ...);
 *     history = pak_history_of(&counterparts, process, process->paks[0]);    in `visit`
 */
#ifndef PAK_MODEL_HISTORY_H
#define PAK_MODEL_HISTORY_H

#include "model/counterparts.h"

/* Take the snapshot with these flags. */
enum { PAK_READ_BINS = PAK_READ_HISTORY | PAK_READ_CLOCKS | PAK_READ_TAIL };

struct pak_history_wait {
    struct pak_partners const *partners;
    bool is_exchange; /* else it was in MPI, outside all exchanges */
    pak_ns_t time;
};

/* What the files lack is PAK_NO_TIME or PAK_NO_NUMBER. */
struct pak_history_bin {
    pak_ns_t start, end;
    pak_ns_t mpi, cpu;
    int64_t memory;
    struct pak_history_wait *waits;
    size_t wait_count;
    pak_ns_t within_component; /* in MPI, for the ranks of its own */
    pak_ns_t unattributed;     /* the files do not tell for whom */
};

struct pak_rank_history {
    struct pak_history_bin *bins;
    size_t count; /* 0 if the files have no history */
};

struct pak_rank_history pak_history_of(struct pak_counterparts const *counterparts,
                                       struct pak_process const *process,
                                       struct pak_snapshot const *snapshot);
void pak_rank_history_free(struct pak_rank_history *history);

#endif
