/* Tells the run of the job to be watched from those of earlier jobs. */
#ifndef PAK_ANALYSIS_HANG_WATCH_FIND_H
#define PAK_ANALYSIS_HANG_WATCH_FIND_H

#include "model/run.h"

enum hang_ownership {
    HANG_RUN_IS_OURS,         /* named by the user, or new since the watch began */
    HANG_RUN_IS_OURS_IF_ALIVE /* it was there before: ours only if it proves to be running */
};

struct hang_finder {
    char const *path;
    char *seen; /* the last run that was offered or turned down; to be freed */
    bool has_looked;
};

/* A run that has not been offered before and may be ours, or NULL. Costs a few stats. */
struct pak_run *hang_finder_poll(struct hang_finder *finder, enum hang_ownership *ownership);

#endif
