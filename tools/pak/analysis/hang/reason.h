/* The verdict in words, and what qualifies it. Both give whole lines, to be freed. */
#ifndef PAK_ANALYSIS_HANG_REASON_H
#define PAK_ANALYSIS_HANG_REASON_H

#include "analysis/hang/groups.h"

/* A few sentences, one to a line; the first is the gist. */
char *hang_reason(struct hang_diagnosis const *diagnosis, struct hang_groups const *groups);

/* What the files leave out, and what to do about it; one note to a line. */
char *hang_notes(struct hang_diagnosis const *diagnosis, struct hang_groups const *groups);

#endif
