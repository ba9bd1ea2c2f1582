/* The summary's one pass over the ranks' files, and what it collects. */
#ifndef PAK_ANALYSIS_BALANCE_SCAN_H
#define PAK_ANALYSIS_BALANCE_SCAN_H

#include "analysis/balance/field_totals.h"
#include "analysis/balance/regions.h"

/* Set `summary`, `run` and `tally.pool`, and zero the rest. */
struct summary_scan {
    struct pak_summary *summary;
    struct pak_run *run;

    struct summary_processes processes;
    struct pak_couplings couplings;
    struct field_totals all_fields;
    struct summary_regions regions;
    pak_ns_t longest_open_wait;

    /* Seconds of waiting, by a component's name and a field's number. */
    struct pak_numbering wait_index;
    double *wait_seconds;
};

/* A pak_process_visitor whose context is the scan. */
void summary_scan_process(void *context, struct pak_process const *process);

#endif
