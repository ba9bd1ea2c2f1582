/* A process's waiting in MPI for other components, from its history. */
#ifndef PAK_ANALYSIS_BALANCE_HISTORY_WAITS_H
#define PAK_ANALYSIS_BALANCE_HISTORY_WAITS_H

#include "analysis/balance/mpi_waits.h"
#include "model/history.h"

/* Replaces the results of mpi_waits_finish where these rest on only some of the calls, and the
 * process has a history that can tell. */
void mpi_waits_take_from_history(struct mpi_waits *waits,
                                 struct pak_counterparts const *counterparts,
                                 struct pak_process const *process);

#endif
