/* A rank may give up only because another, or the launcher, has gone before it. */
#ifndef PAK_ANALYSIS_HANG_CONSEQUENCES_H
#define PAK_ANALYSIS_HANG_CONSEQUENCES_H

#include "analysis/hang/job.h"

/* Lessens the fates of such ranks. */
void hang_excuse_consequences(struct hang_job *job);

#endif
