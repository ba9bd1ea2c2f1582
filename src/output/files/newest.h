/* The newest events in the rings, for a rank whose trace does not take every row. The trace gets as
 * many as fit, and the open file the last few. Async-signal-safe. */
#ifndef PAK_OUTPUT_FILES_NEWEST_H
#define PAK_OUTPUT_FILES_NEWEST_H

#include "output/files/stream.h"
#include "record/recorder.h"

enum { PAK_MAX_LAST_ROWS = 4 };

/* Writes each thread's newest rows that the trace lacks, in at most `room` bytes, which the threads
 * share. Returns how many. */
uint64_t pak_newest_write_rows(struct pak_recorder *recorder, struct pak_row_context const *context,
                               uint64_t room, struct pak_stream *stream);

/* Writes the comment with the last rows of all threads. `scratch` has PAK_LINE_BYTES. */
void pak_newest_write_last(struct pak_recorder *recorder, struct pak_row_context const *context,
                           size_t count, char *scratch, struct pak_stream *stream);

#endif
