/* The result of `pak summary`. `details` has the SUMMARY_EACH_ bits. */
#ifndef PAK_RENDER_SUMMARY_H
#define PAK_RENDER_SUMMARY_H

#include "analysis/balance/summary.h"

cJSON *pak_summary_to_json(struct pak_summary const *summary, unsigned details);
void pak_summary_print(struct pak_summary const *summary, unsigned details, FILE *out);

/* The short regions as a file for YAC_PAK_TRACE_FILTER. Never overwrites a file. False after a
 * message. */
bool summary_write_filter(struct pak_summary const *summary, char const *path);

#endif
