/* The timer report of a run, from its files alone, so also of one that was killed. */
#ifndef PAK_RUN_PROFILE_H
#define PAK_RUN_PROFILE_H

#include "report/render.h"
#include "run/snapshot.h"

/* What the snapshots must have been taken with. */
enum { PAK_READ_PROFILE = PAK_READ_TIMERS | PAK_READ_FUNCTIONS };

/* Adds one snapshot to a report, which starts as all zero. A rank without totals adds nothing,
 * so `ranks` says how many a figure covers. Returns whether it had totals. */
bool pak_run_report_add(struct pak_timer_report *report, struct pak_snapshot const *snapshot);

/* All snapshots, and the flat view sorted. `run_id` points into the run. */
struct pak_timer_report pak_run_report(struct pak_run const *run,
                                       struct pak_snapshots const *snapshots);
void pak_run_report_free(struct pak_timer_report *report);

#endif
