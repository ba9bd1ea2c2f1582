/* The matchers. Each reads the traces once more, and would rather miss a link than guess. */
#ifndef PAK_ANALYSIS_TIMELINE_MATCH_H
#define PAK_ANALYSIS_TIMELINE_MATCH_H

#include "analysis/timeline/links.h"

/* Sends to receives. With `comms`, also marks the collectives that all exported members have. */
void timeline_match_mpi(struct timeline_links *links, struct pak_comms const *comms);

/* PUTs to GETs, and to the WAITs of AGETs. */
void timeline_match_fields(struct timeline_links *links);

#endif
