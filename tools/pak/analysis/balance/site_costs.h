/* Adds up the ranks' totals of each call site, one process at a time. */
#ifndef PAK_ANALYSIS_BALANCE_SITE_COSTS_H
#define PAK_ANALYSIS_BALANCE_SITE_COSTS_H

#include "analysis/balance/summary.h"
#include "util/numbering.h"

/* One row's figures on the process that is being read. */
struct site_share {
    size_t row; /* in its component's list */
    pak_ns_t time;
    bool is_used, is_open;
};

/* A zeroed struct is empty. */
struct site_costs {
    struct pak_numbering index; /* of a component and an original site; numbers the shares */
    struct site_share *shares;
    size_t *used; /* the numbers of the process's shares */
    size_t used_count;
};

void site_costs_add_process(struct site_costs *costs, struct pak_sites *sites,
                            struct summary_component *component, struct pak_process const *process,
                            double elapsed);

/* Puts each component's sites in order, and frees `costs`. */
void site_costs_finish(struct site_costs *costs, struct pak_summary *summary);

#endif
