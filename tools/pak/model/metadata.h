/* Reads one pak's trace_metadata.json. */
#ifndef PAK_MODEL_METADATA_H
#define PAK_MODEL_METADATA_H

#include "model/run.h"

/* Fills in all but the part's number, and the run's id if it has none yet. */
void pak_metadata_read(struct pak_run *run, struct pak_part *part);

#endif
