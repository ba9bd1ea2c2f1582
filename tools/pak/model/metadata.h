#ifndef PAK_MODEL_METADATA_H
#define PAK_MODEL_METADATA_H

#include "model/run.h"

/* The parsed file, or NULL with errno set: to EILSEQ if it is no JSON object. */
struct cJSON *pak_metadata_load(int directory, char const *path);

/* Its `format_version`, or PAK_NO_NUMBER. */
int64_t pak_metadata_version(struct cJSON const *document);

/* Fills in all but the part's number, and the run's id if it has none yet. */
void pak_metadata_read(struct pak_run *run, struct pak_part *part);

#endif
