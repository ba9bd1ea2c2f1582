/* One rank's profile, taken from its recorder while its threads go on. */
#ifndef PAK_REPORT_RANK_PROFILE_H
#define PAK_REPORT_RANK_PROFILE_H

#include "record/recorder.h"
#include "report/profile.h"

/* Fills an empty profile, with the rank's component as node 0. False without memory. */
bool pak_profile_take(struct pak_profile *profile, struct pak_recorder *recorder, int world_rank,
                      pak_ns_t elapsed);

#endif
