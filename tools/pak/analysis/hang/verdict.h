/* From a sampled job to a verdict and its culprits. */
#ifndef PAK_ANALYSIS_HANG_VERDICT_H
#define PAK_ANALYSIS_HANG_VERDICT_H

#include "analysis/hang/diagnosis.h"

void hang_diagnose(struct hang_diagnosis *diagnosis, struct hang_job const *job,
                   struct hang_limits limits);
void hang_diagnosis_free(struct hang_diagnosis *diagnosis);

char const *hang_verdict_name(enum hang_verdict verdict);
bool hang_verdict_is_finding(enum hang_verdict verdict);

#endif
