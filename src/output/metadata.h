/* trace_metadata.json, and other JSON files in the run directory. */
#ifndef PAK_OUTPUT_METADATA_H
#define PAK_OUTPUT_METADATA_H

#include "output/plan.h"

/* Both return 0, or PAK_ERR_IO after telling why. */
int pak_metadata_write(struct pak_output_plan *plan, bool complete, pak_ns_t flush_time);
int pak_run_write_json(struct pak_output_plan *plan, char const *name, cJSON const *document);

#endif
