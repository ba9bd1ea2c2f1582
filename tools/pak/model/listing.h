/* Lists a run's directories, and recognises the names of its files and paks. */
#ifndef PAK_MODEL_LISTING_H
#define PAK_MODEL_LISTING_H

#include "model/run.h"

#define PAK_METADATA_NAME "trace_metadata.json"

/* The rank in the name of a trace or open file; else -1. */
int pak_rank_in_file_name(char const *name);

/* Fills the run's `files` and its parts' numbers. */
void pak_run_list(struct pak_run *run);

/* Returns the path of a pak's file, relative to the run and to be freed. */
char *pak_part_path(struct pak_part const *part, char const *name);

#endif
