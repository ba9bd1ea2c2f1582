/* Memory for all that a recording thread allocates. These calls leave errno alone.
 *
 * glibc reserves an arena of 64 MiB for each further thread that calls malloc or free, which ends
 * a model under ulimit -v. So only the main thread uses malloc, and the others share mappings. */
#ifndef PAK_BASE_MEMORY_H
#define PAK_BASE_MEMORY_H

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { PAK_CACHE_LINE = 64 };

void *pak_allocate_zeroed(size_t count, size_t size);

/* The memory is zeroed, and starts at a cache line. */
void *pak_allocate_lines(size_t size);

/* Any thread may free what either of them gave. */
void pak_free(void *memory);

#endif
