/* The totals: the comment lines that end both the trace and the open file, with the sums for
 * timers, fields and MPI calls, the clock readings, and any stacks. Async-signal-safe. */
#ifndef PAK_OUTPUT_FILES_TOTALS_H
#define PAK_OUTPUT_FILES_TOTALS_H

#include "format/comments.h"
#include "output/files/history.h"
#include "output/files/site_lines.h"
#include "output/files/stack_totals.h"

enum { PAK_CLOCK_LOG_SIZE = 32 };

/* A bounded log that thins out as it fills, and always ends on the latest reading. */
struct pak_clock_log {
    struct pak_clock_reading readings[PAK_CLOCK_LOG_SIZE];
    int count;
    pak_ns_t spacing;
};

void pak_clock_log_add(struct pak_clock_log *log, struct pak_clock_reading reading);

struct pak_totals {
    struct pak_counts counts;
    struct pak_recorder *recorder;
    struct pak_history *history;
    struct pak_clock_log const *clock_checks;
    struct pak_clock_log const *wall_clock;
    struct pak_stack_totals stacks;
};

/* The caller first writes the sites and the history's full bins, which may be older than these. */
void pak_totals_write(struct pak_totals const *totals, struct pak_stream *stream);

#endif
