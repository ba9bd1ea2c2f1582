/* A rank's elapsed time, and the run time: what every output means by how long the run took.
 *
 *     origin       start                          end           last sign of life
 *       |-- MPI_Init --|========= elapsed =========|-- MPI_Finalize --|
 *
 * Without `pak run` no MPI call is seen, so it reaches from the origin to the last sign of life. So
 * it does for a rank that never left MPI_Init. */
#ifndef PAK_MODEL_ELAPSED_H
#define PAK_MODEL_ELAPSED_H

#include "model/processes.h"

/* Take the snapshots with these flags. */
enum { PAK_READ_ELAPSED = PAK_READ_FUNCTIONS | PAK_READ_CLOCKS | PAK_READ_TAIL };

/* On the run's axis. The end is never before the start. */
struct pak_span {
    pak_ns_t start, end;
};

/* It reads no rows, but needs the details that a snapshot loses after its visit. */
struct pak_span pak_process_span(struct pak_process const *process);

static inline pak_ns_t pak_process_elapsed(struct pak_process const *process)
{
    struct pak_span const span = pak_process_span(process);
    return span.end - span.start;
}

/* A thread's time in the MPI calls that it finished within that span. */
pak_ns_t pak_time_in_finished_calls(struct pak_read_totals const *totals, int64_t thread);

/* The run time, for snapshots from pak_snapshots_take. */
pak_ns_t pak_longest_elapsed(struct pak_snapshots const *snapshots);

#endif
