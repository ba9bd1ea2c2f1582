/* A run's JSON files. */
#ifndef PAK_ANALYSIS_DIFF_REPORT_FILE_H
#define PAK_ANALYSIS_DIFF_REPORT_FILE_H

#include "analysis/diff/input.h"

#define PAK_REPORT_NAME "timer_report.json"

/* False after a message that names the cause. */
bool pak_diff_load_report(struct pak_diff_input *input, char const *path);

#endif
