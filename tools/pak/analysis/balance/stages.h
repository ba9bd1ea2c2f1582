/* The stages of pak_summary_compute, and what they share. */
#ifndef PAK_ANALYSIS_BALANCE_STAGES_H
#define PAK_ANALYSIS_BALANCE_STAGES_H

#include "analysis/balance/causes/workloads.h"
#include "analysis/balance/summary.h"
#include "model/couplings.h"

#include <math.h>
#include <stdlib.h>

/* What is kept of one world rank. */
struct summary_process {
    int rank;      /* first, for pak_order_ints */
    int component; /* an index into the summary's; -1 if its files hold no figures */
    struct pak_read_totals const *traced; /* of its preloaded pak; NULL if it has none */
};

/* These are sorted by rank. */
struct summary_processes {
    struct summary_process *all;
    size_t count;
};

/* Seals the couplings. */
void summary_find_partners(struct pak_summary *summary, struct pak_couplings *couplings,
                           struct pak_pool *pool);
void summary_add_wait(struct summary_component *component, struct pak_partners const *partners,
                      struct summary_wait_part part);

/* A thread's outermost open MPI call, or NULL, and how long it had lasted. */
struct summary_open_call {
    struct pak_row const *row;
    pak_ns_t time;
};

struct summary_open_call summary_open_call(struct pak_snapshot const *snapshot, int64_t thread);

/* Sets `kept->traced`. */
void summary_add_mpi_time(struct pak_summary *summary, struct pak_process const *process,
                          struct summary_process *kept, double elapsed);
void summary_measure_mpi(struct pak_summary *summary, struct summary_processes const *processes);
void summary_advise_split(struct pak_summary *summary);
void summary_state_unmatched_rules(struct pak_summary *summary);
void summary_state_findings(struct pak_summary *summary, struct run_workloads *workloads);

#endif
