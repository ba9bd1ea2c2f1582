/* The trace file: a header, a row for each of a rank's finished events, and after a flush a
 * trailer with the status and the totals. The next rows replace the trailer.
 *
 * Rows are appended until the file is full or, where the rings keep their start, as far as that
 * goes. From then on only the newest rows follow them, each time in place of the ones before:
 *
 *     header | appended rows | newest rows | trailer
 *
 * Functions return 0 or an errno value. All but the first two are async-signal-safe. */
#ifndef PAK_OUTPUT_FILES_TRACE_FILE_H
#define PAK_OUTPUT_FILES_TRACE_FILE_H

#include "base/write_progress.h"
#include "output/files/totals.h"

enum { PAK_TRACE_CHUNK = 256 * 1024 };

struct pak_trace_file {
    struct pak_file file;
    uint64_t append_limit; /* the appended rows end at or before this offset */
    uint64_t newest_room;
    uint64_t rows_begin;
    uint64_t rows_end;
    _Atomic uint64_t rows; /* appended */
    atomic_bool is_full;
    bool has_trailer; /* or anything else after the newest rows that must be cut off */

    _Atomic uint64_t newest_bytes;
    _Atomic uint64_t newest_rows;
    uint64_t finished_at_newest; /* how many events had finished when those were taken */

    /* A write stages its effect here, and commits it to the members above once it is done. */
    uint64_t staged_end;
    uint64_t staged_rows;
    bool was_full;
    atomic_bool is_committing;

    struct pak_write_progress write_progress; /* announced whenever the rings have gained room */

    char buffer[PAK_TRACE_CHUNK + PAK_LINE_BYTES];
};

/* `trace` must be all zero. A `max_bytes` of 0 is no limit. */
void pak_trace_file_init(struct pak_trace_file *trace, uint64_t max_bytes, bool keeps_start);

/* Creates the file, or renames it and gives it a new header. */
int pak_trace_file_set_header(struct pak_trace_file *trace, char const *path,
                              struct pak_header const *header, struct pak_recorder *recorder);

/* Moves the unwritten events that are to be appended from the rings to the file. */
int pak_trace_file_append(struct pak_trace_file *trace, struct pak_recorder *recorder,
                          struct pak_row_context const *context);

/* Appends, and then replaces the newest rows if there are newer ones. */
int pak_trace_file_write_newest(struct pak_trace_file *trace, struct pak_recorder *recorder,
                                struct pak_row_context const *context);

/* Returns whether there are events that no append will take. Any thread may call this. */
bool pak_trace_file_is_behind(struct pak_trace_file *trace, struct pak_recorder *recorder);

static inline uint64_t pak_trace_file_rows(struct pak_trace_file *trace)
{
    return PAK_ACQUIRE(trace->rows) + PAK_ACQUIRE(trace->newest_rows);
}

/* Repairs the state of an append or a trailer that was cut off for good. */
void pak_trace_file_recover(struct pak_trace_file *trace, struct pak_recorder *recorder);

int pak_trace_file_write_trailer(struct pak_trace_file *trace, struct pak_status const *status,
                                 struct pak_totals const *totals);

#endif
