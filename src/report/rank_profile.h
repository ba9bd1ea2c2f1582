/* One rank's profile, taken from its recorder while its threads go on. */
#ifndef PAK_REPORT_RANK_PROFILE_H
#define PAK_REPORT_RANK_PROFILE_H

#include "report/baseline.h"
#include "report/threads.h"

/* Fills an empty profile, with the rank's component as node 0, and lists its threads' paths.
 * The rank's `elapsed` time counts from `started`. False without memory. */
bool pak_profile_take(struct pak_profile *profile, struct pak_thread_paths *paths,
                      struct pak_recorder *recorder, struct pak_baseline *baseline, int world_rank,
                      pak_ns_t started, pak_ns_t elapsed);

/* Makes later profiles start from now. False without memory, and nothing has then changed. */
bool pak_profile_reset(struct pak_baseline *baseline, struct pak_recorder *recorder);

#endif
