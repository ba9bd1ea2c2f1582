/* The steps of pak_summary_compute, and what they share. */
#ifndef PAK_ANALYSIS_BALANCE_STAGES_H
#define PAK_ANALYSIS_BALANCE_STAGES_H

#include "analysis/balance/summary.h"
#include "read/row.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* What is kept of one world rank. */
struct summary_process {
    int rank;
    int component; /* an index into the summary's; -1 if its files hold no figures */
    struct pak_read_totals const *traced; /* of its preloaded pak; NULL if it has none */
};

/* By rank. */
struct summary_processes {
    struct summary_process *all;
    size_t count;
};

/* Without repeats. */
struct summary_couplings {
    struct pak_read_coupling *all;
    size_t count;
};

/* When a rank last wrote its status, in rank 0's time. */
pak_ns_t summary_last_update(struct pak_snapshot const *snapshot);

/* The run lies between these calls, whose time says nothing about the model. */
bool summary_starts_mpi(char const *function);
bool summary_ends_mpi(char const *function);

void summary_add_couplings(struct summary_couplings *couplings,
                           struct pak_read_totals const *totals);
void summary_find_partners(struct pak_summary *summary, struct summary_couplings const *couplings);
void summary_add_wait(struct summary_component *component, struct summary_partners const *partners,
                      double seconds);
/* Sets `kept->traced`. */
void summary_add_mpi_time(struct pak_summary *summary, struct pak_process const *process,
                          struct summary_process *kept, double elapsed);
void summary_measure_mpi(struct pak_summary *summary, struct summary_processes const *processes);
void summary_advise_split(struct pak_summary *summary);
void summary_state_findings(struct pak_summary *summary);

char const *summary_split_assumption(struct summary_split const *split);

/* Such as "ocean and ice", to be freed. */
char *summary_partner_names(struct summary_partners const *partners);

/* How many pairs of ranks are to be shown. */
size_t summary_pairs_shown(struct summary_traffic const *traffic, unsigned details);

#endif
