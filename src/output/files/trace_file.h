/* A rank's file of finished events: a header, rows, and at times a trailer.
 * Functions return 0 or an errno value. Appending and the trailer are async-signal-safe. */
#ifndef PAK_OUTPUT_FILES_TRACE_FILE_H
#define PAK_OUTPUT_FILES_TRACE_FILE_H

#include "base/pulse.h"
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

    /* The effect of the write under way. */
    uint64_t staged_end;
    uint64_t staged_rows;
    bool was_full;
    atomic_bool is_committing;

    struct pak_pulse pulse; /* beats whenever the rings have gained room */

    char buffer[PAK_TRACE_CHUNK + PAK_LINE_BYTES];
};

/* Creates the file, or renames it and gives it a new header. */
int pak_trace_file_set_header(struct pak_trace_file *trace, char const *path,
                              struct pak_header const *header);

/* Moves all threads' unwritten events from their rings to the file. */
int pak_trace_file_append(struct pak_trace_file *trace, struct pak_recorder *recorder,
                          struct pak_row_context const *context);

/* Puts things right after an append or a trailer was cut off for good. */
void pak_trace_file_recover(struct pak_trace_file *trace, struct pak_recorder *recorder);

int pak_trace_file_write_trailer(struct pak_trace_file *trace, struct pak_status const *status,
                                 struct pak_totals const *totals);

#endif
