/* The one pass over the ranks' files. */
#ifndef PAK_SUMMARY_SCAN_H
#define PAK_SUMMARY_SCAN_H

#include "summary/ledger.h"
#include "summary/regions.h"

/* Set the first three members, and zero the rest. */
struct summary_scan {
    struct pak_summary *summary;
    struct pak_run *run;
    pak_ns_t origin; /* the earliest of the run's paks */

    struct summary_ledger ledger;
    struct summary_regions regions;
    pak_ns_t longest_open_wait;

    /* Seconds that a component's ranks waited in a field, whose number is the key's put_idx. */
    struct summary_index wait_index;
    double *wait_seconds;
};

/* Adds it to its component, the fields and the coverage, and sets its own last two members. */
void summary_scan_process(struct summary_scan *scan, struct summary_process *process);

#endif
