/* The summary's pass over the ranks' files, and what it collects. */
#ifndef PAK_ANALYSIS_BALANCE_SCAN_H
#define PAK_ANALYSIS_BALANCE_SCAN_H

#include "analysis/balance/field_totals.h"
#include "analysis/balance/history_waits.h"
#include "analysis/balance/regions.h"
#include "analysis/balance/site_costs.h"

/* Set the first five members and `all_fields.pool`, and zero the rest. */
struct summary_scan {
    struct pak_summary *summary;
    struct pak_run *run;
    struct summary_other_ranks *others; /* the pass fills it or, if it is sealed, uses it */
    struct pak_counterparts const *counterparts; /* NULL unless the histories are read */
    struct run_workloads *workloads;             /* NULL unless the pass is to fill it */

    struct summary_processes processes;
    struct pak_couplings couplings;
    struct field_totals all_fields;
    struct site_costs site_costs;
    struct summary_regions regions;
    pak_ns_t longest_open_wait;

    /* Seconds of waiting, by a component's name and either a field's number or, for MPI calls, the
     * pooled partners. */
    struct pak_numbering wait_index;
    double *wait_seconds;
};

/* A pak_process_visitor whose context is the scan. */
void summary_scan_process(void *context, struct pak_process const *process);

/* Returns NULL if there is none, as for a rank that left no figures. */
struct summary_component *summary_component_named(struct pak_summary *summary, char const *name);

#endif
