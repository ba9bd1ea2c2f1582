/* Whom one send, receive, collective or one-sided synchronisation depends on. */
#ifndef PAK_ANALYSIS_HANG_OPERATIONS_H
#define PAK_ANALYSIS_HANG_OPERATIONS_H

#include "analysis/hang/linker.h"

struct hang_linker hang_linker_new(struct hang_graph *graph, struct hang_job const *job,
                                   struct hang_waits const *waits);
void hang_linker_free(struct hang_linker *linker);

/* `row` is an open row of that rank, which is known to be waiting for it. */
struct hang_operation hang_link_operation(struct hang_linker const *linker, size_t rank,
                                          struct pak_row const *row);

#endif
