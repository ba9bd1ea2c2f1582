/* trace_metadata.json, and other JSON files in the run directory. */
#ifndef PAK_OUTPUT_FILES_METADATA_H
#define PAK_OUTPUT_FILES_METADATA_H

#include "output/files/plan.h"

/* A JSON file that waits to be written. */
struct pak_document {
    char name[NAME_MAX + 1];
    cJSON *json;
};

/* Takes over `json`. Returns NULL without memory. */
struct pak_document *pak_document_new(char const *name, cJSON *json);
void pak_document_delete(struct pak_document *document);

/* Both return 0, or PAK_ERR_IO after logging why. */
int pak_metadata_write(struct pak_output_plan *plan, bool complete, pak_ns_t flush_time);
int pak_document_write(struct pak_document const *document, struct pak_output_plan *plan);

#endif
