/* What this host knows of the processes that wrote the files. */
#ifndef PAK_ANALYSIS_HANG_PROCESS_H
#define PAK_ANALYSIS_HANG_PROCESS_H

#include "analysis/hang/job.h"

/* Sets each rank's `process`. PRESENT means that the pid holds these very files open, which
 * rules out both a reused pid and a copy of the directory. */
void hang_find_processes(struct hang_job *job);

#endif
