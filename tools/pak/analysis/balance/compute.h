/* Computes a run's summary: a pass over the files, followed by the stages of stages.h. */
#ifndef PAK_ANALYSIS_BALANCE_COMPUTE_H
#define PAK_ANALYSIS_BALANCE_COMPUTE_H

#include "analysis/balance/summary.h"

/* Reads every trace once or, if MPI calls may wait for another component, twice. Leaves the
 * snapshots as pak_processes_visit does. Check run->refusal afterwards. The run must outlive the
 * result. `also` is PAK_READ_SAMPLES or 0. With `has_threads`, the report also has each
 * thread's tree. */
struct pak_summary pak_summary_compute(struct pak_run *run, struct pak_snapshots *snapshots,
                                       unsigned also, bool has_threads);

#endif
