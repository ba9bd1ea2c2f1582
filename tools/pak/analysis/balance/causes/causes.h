/* Says why a run is slow. */
#ifndef PAK_ANALYSIS_BALANCE_CAUSES_CAUSES_H
#define PAK_ANALYSIS_BALANCE_CAUSES_CAUSES_H

#include "analysis/balance/causes/workloads.h"
#include "analysis/balance/summary.h"

/* Appends the findings that name a cause, the costliest first. The summary needs all its figures,
 * and the sites and samples that the workloads were added with. It uses the workloads up. */
void summary_state_causes(struct pak_summary *summary, struct run_workloads *run);

#endif
