/* Keeps a rank's two CSV files. One caller at a time, except where noted. A failure is
 * told once and stops the output for good. */
#ifndef PAK_OUTPUT_FILES_WRITER_H
#define PAK_OUTPUT_FILES_WRITER_H

#include "output/files/cause.h"
#include "output/files/open_file.h"
#include "output/files/plan.h"
#include "output/files/trace_file.h"

struct pak_writer {
    struct pak_output_plan *plan;
    struct pak_row_context context;
    atomic_bool is_chosen; /* by the stride */
    atomic_bool is_closed;
    atomic_int error; /* an errno value, or 0 */
    struct pak_file const *failed_file;
    bool failure_told;
    uint64_t synced_rows;           /* the helper's: those known to be on the disk */
    _Atomic uint64_t doubtful_rows; /* written since, when a failure is reported late */

    /* Set by whoever asks for a write. */
    _Atomic enum pak_state state;
    atomic_int exit_status;

    /* The state is `signal` until progress has been made and the cause's hold is over. */
    struct pak_cause cause;
    _Atomic uint64_t progress_at_signal;

    atomic_bool is_moving_files;
    uint64_t progress; /* as last written, and since when */
    pak_ns_t progress_time;
    pak_ns_t flush_time;
    pak_ns_t writing_since;
    struct pak_clock_log clock_checks;
    struct pak_clock_log wall_clock;
    struct pak_open_file open;
    struct pak_trace_file trace;
};

/* `writer` must be all zero. */
void pak_writer_init(struct pak_writer *writer, struct pak_output_plan *plan);

/* These bracket all writes, to account for their time. */
void pak_writer_begin(struct pak_writer *writer);
void pak_writer_end(struct pak_writer *writer);

/* Creates, renames or removes the files, as the rank's component now demands. */
void pak_writer_follow_component(struct pak_writer *writer);

/* Each of these four writes more than the one before, and all are async-signal-safe:
 * new rows; the open events; the totals; the trace's trailer. */
void pak_writer_drain(struct pak_writer *writer);
void pak_writer_update(struct pak_writer *writer);
void pak_writer_refresh(struct pak_writer *writer);
void pak_writer_flush(struct pak_writer *writer);

/* A flush that may be cut short, and so begins with the open file. */
void pak_writer_flush_in_haste(struct pak_writer *writer);

/* After a write was cut off for good. False if the files are best left alone. */
bool pak_writer_recover(struct pak_writer *writer);

/* Takes the results of closing or syncing the files, which concern earlier writes. */
void pak_writer_take_late_results(struct pak_writer *writer, int of_trace, int of_open_file);

/* Learns what closing the files would tell. */
void pak_writer_confirm(struct pak_writer *writer);

/* The last flush. Closes the files, and removes the open file if it has nothing to tell. */
void pak_writer_close(struct pak_writer *writer);

void pak_writer_refresh_limits(struct pak_writer *writer);
void pak_writer_tell_failure(struct pak_writer *writer);

/* Any thread may call the rest at any time. */
static inline bool pak_writer_is_active(struct pak_writer *writer)
{
    return PAK_GET(writer->is_chosen) && !PAK_GET(writer->is_closed) && PAK_GET(writer->error) == 0;
}

/* Finished events that the trace lacks and can no longer get. */
uint64_t pak_writer_dropped(struct pak_writer *writer);

/* The same, and those still in the rings. */
uint64_t pak_writer_unwritten(struct pak_writer *writer);

#endif
