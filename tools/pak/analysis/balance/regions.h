/* Finds the regions that are too short and frequent to be worth tracing. */
#ifndef PAK_ANALYSIS_BALANCE_REGIONS_H
#define PAK_ANALYSIS_BALANCE_REGIONS_H

#include "analysis/balance/stages.h"

/* REGION rows and timer totals, by name. A zeroed struct is empty. */
struct summary_regions {
    struct pak_numbering index;
    struct summary_region_tally *tallies;
};

void summary_regions_add_row(struct summary_regions *regions, struct pak_pool *pool,
                             struct pak_row const *row, int rank);
void summary_regions_add_timers(struct summary_regions *regions,
                                struct pak_read_totals const *totals, int rank);

/* Needs the summary's coverage. Frees the regions. */
void summary_find_short_regions(struct pak_summary *summary, struct summary_regions *regions);

#endif
