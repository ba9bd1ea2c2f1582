/* The timer report of a run, from its files alone, so also of one that was killed. */
#ifndef PAK_MODEL_PROFILE_H
#define PAK_MODEL_PROFILE_H

#include "model/elapsed.h"
#include "report/render.h"

/* Take the snapshots with these flags. */
enum { PAK_READ_PROFILE = PAK_READ_TIMERS | PAK_READ_ELAPSED };

/* The node of that name under `parent`, which is added if it is new. */
int pak_path_node(struct pak_profile *profile, int parent, char const *name);

/* The node of each of the timers, under `root`. To be freed. */
int *pak_timer_nodes(struct pak_profile *profile, int root, struct pak_read_totals const *totals);

/* What the file lacks is 0. */
struct pak_timer_figures pak_timer_figures_of(struct pak_read_timer const *timer);

/* `run_id` points into the run. Set `has_threads` before adding, to get each thread's tree too. */
struct pak_timer_report pak_run_report_begin(struct pak_run const *run);

/* A process is one rank of each component that its paks name. One without totals adds nothing,
 * so `ranks` says how many a figure covers. */
void pak_run_report_add(struct pak_timer_report *report, struct pak_process const *process);

/* Sorts the flat view. */
void pak_run_report_end(struct pak_timer_report *report);

#endif
