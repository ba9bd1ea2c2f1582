/* Ranks that keep making the same calls count as advancing, though the model may not be. */
#ifndef PAK_ANALYSIS_HANG_LIVELOCK_H
#define PAK_ANALYSIS_HANG_LIVELOCK_H

#include "analysis/hang/job.h"

/* Prints a line if the job's last rows look like that. */
void hang_note_livelock(FILE *out, struct hang_job const *job);

#endif
