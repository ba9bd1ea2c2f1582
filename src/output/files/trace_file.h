/* The trace file: a header, a row for each of a rank's finished events, and after a flush a
 * trailer with the status and the totals. The next rows replace the trailer.
 *
 * Functions return 0 or an errno value. Appending and the trailer are async-signal-safe. */
#ifndef PAK_OUTPUT_FILES_TRACE_FILE_H
#define PAK_OUTPUT_FILES_TRACE_FILE_H

#include "base/write_progress.h"
#include "output/files/totals.h"

enum { PAK_TRACE_CHUNK = 256 * 1024 };

struct pak_trace_file {
    struct pak_file file;
    uint64_t max_bytes; /* 0: no limit */
    uint64_t rows_begin;
    uint64_t rows_end;
    _Atomic uint64_t rows;
    atomic_bool is_full;
    bool has_trailer;

    /* A write stages its effect here, and commits it to the members above once it is done. */
    uint64_t staged_end;
    uint64_t staged_rows;
    bool was_full;
    atomic_bool is_committing;

    struct pak_write_progress write_progress; /* announced whenever the rings have gained room */

    char buffer[PAK_TRACE_CHUNK + PAK_LINE_BYTES];
};

/* Creates the file, or renames it and gives it a new header. */
int pak_trace_file_set_header(struct pak_trace_file *trace, char const *path,
                              struct pak_header const *header);

/* Moves all threads' unwritten events from their rings to the file. */
int pak_trace_file_append(struct pak_trace_file *trace, struct pak_recorder *recorder,
                          struct pak_row_context const *context);

/* Repairs the state of an append or a trailer that was cut off for good. */
void pak_trace_file_recover(struct pak_trace_file *trace, struct pak_recorder *recorder);

int pak_trace_file_write_trailer(struct pak_trace_file *trace, struct pak_status const *status,
                                 struct pak_totals const *totals);

#endif
