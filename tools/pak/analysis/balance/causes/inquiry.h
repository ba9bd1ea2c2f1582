/* What the finders of the five kinds of cause share, and how they state one. */
#ifndef PAK_ANALYSIS_BALANCE_CAUSES_INQUIRY_H
#define PAK_ANALYSIS_BALANCE_CAUSES_INQUIRY_H

#include "analysis/balance/causes/workloads.h"
#include "analysis/balance/summary.h"

struct inquiry {
    struct pak_summary *summary;
    struct run_workloads *run;
    bool has_slowdown; /* once that is stated */
};

/* Whether a cost stands out from the noise of a run that long. */
bool cause_is_notable(double cost, double time);

/* Whether a difference in the ranks' work is notable, even if the files are at their worst. */
bool cause_is_sure(struct inquiry const *inquiry, struct workloads const *component, double excess);

/* Returns a cause without ranks, and with nothing known. */
struct summary_cause *cause_new(struct workloads const *component);
void cause_add_rank(struct summary_cause *cause, struct workload const *rank);

/* "rank 3", or "ocean ranks 4-7" in a run of several components. */
char const *cause_ranks(struct inquiry const *inquiry, struct summary_cause const *cause);

/* `one` if it is about a single rank, else `many`. */
char const *cause_by_count(struct summary_cause const *cause, char const *one, char const *many);

/* "step > physics", the function's name, or the site's phrase. */
char const *cause_place(struct inquiry const *inquiry, enum place_kind kind, size_t id);

/* What the run gains if the component saves that much, as it may then wait for another. */
double cause_gain(struct inquiry const *inquiry, struct workloads const *component, double saved);

/* Adds the finding. Its text is the evidence, which it takes over, then the gain and the advice. */
void cause_state(struct inquiry *inquiry, char const *kind, struct summary_cause *cause,
                 char *evidence);

#endif
