/* From a sampled job to a verdict and its culprits. */
#ifndef PAK_ANALYSIS_HANG_VERDICT_H
#define PAK_ANALYSIS_HANG_VERDICT_H

#include "analysis/hang/graph.h"
#include "analysis/hang/mismatch.h"

/* The first verdict that fits is given. */
enum hang_verdict {
    HANG_VERDICT_FINISHED,
    HANG_VERDICT_CRASHED,
    HANG_VERDICT_MISMATCH,
    HANG_VERDICT_DEADLOCK,
    HANG_VERDICT_BLOCKED,
    HANG_VERDICT_PROGRESSING,
    HANG_VERDICT_INTERRUPTED,
    HANG_VERDICT_STALLED
};

struct hang_diagnosis {
    struct hang_job const *job;
    struct hang_limits limits;
    struct hang_waits waits;
    struct hang_graph graph; /* node i is rank i of the job */
    bool *held;              /* by node: it cannot go on, as far as the files show */
    bool *involved;          /* by node: on the cycles, or on the way to the culprits */
    bool *is_culprit;        /* by rank */
    struct hang_mismatch mismatch;
    enum hang_verdict verdict;
};

void hang_diagnose(struct hang_diagnosis *diagnosis, struct hang_job const *job,
                   struct hang_limits limits);
void hang_diagnosis_free(struct hang_diagnosis *diagnosis);

char const *hang_verdict_name(enum hang_verdict verdict);
bool hang_verdict_is_finding(enum hang_verdict verdict);

#endif
