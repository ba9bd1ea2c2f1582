/* The matchers. Each reads the traces once more, and would rather miss a link than guess. */
#ifndef PAK_ANALYSIS_TIMELINE_MATCH_H
#define PAK_ANALYSIS_TIMELINE_MATCH_H

#include "analysis/timeline/links.h"
#include "model/communicators.h"

/* Sends to receives. With `comms`, also marks the collectives that all exported members have. */
void export_match_mpi(struct export_links *links, struct export_comms const *comms);

/* PUTs to GETs, and to the WAITs of AGETs. */
void export_match_fields(struct export_links *links);

#endif
