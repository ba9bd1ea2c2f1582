/* The short regions as a file for YAC_PAK_TRACE_FILTER. */
#ifndef PAK_RENDER_FILTER_FILE_H
#define PAK_RENDER_FILTER_FILE_H

#include "analysis/balance/summary.h"

/* Never overwrites a file. False after a message. */
bool summary_write_filter(struct pak_summary const *summary, char const *path);

#endif
