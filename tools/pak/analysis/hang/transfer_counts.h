/* How often each rank has put or got at each endpoint. */
#ifndef PAK_ANALYSIS_HANG_TRANSFER_COUNTS_H
#define PAK_ANALYSIS_HANG_TRANSFER_COUNTS_H

#include "analysis/hang/job.h"
#include "model/couplings.h"

struct hang_tally {
    size_t rank;
    /* Puts count once they have ended, but gets once they have begun: from then on neither holds up
     * the other side. */
    int64_t transfers;
    char const *date;
};

/* The ranks that use one endpoint, fewest transfers first. */
struct hang_side {
    struct hang_tally *tallies;
    size_t count;
};

struct hang_transfer_counts {
    struct pak_couplings couplings;
    struct hang_side *sides; /* by endpoint */
};

/* Ranks whose fate is HANG_UNKNOWN are not counted. */
struct hang_transfer_counts hang_transfer_counts_new(struct hang_job const *job);
void hang_transfer_counts_free(struct hang_transfer_counts *counts);

/* How many of the side's ranks have made fewer transfers than that. */
size_t hang_side_count_below(struct hang_side const *side, int64_t transfers);

#endif
