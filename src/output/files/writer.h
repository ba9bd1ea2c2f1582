/* The writer keeps a rank's two CSV files, the trace and the open file, up to date with the
 * recorder. It takes one caller at a time, except where noted. The first failure is logged, and
 * stops the output for good. */
#ifndef PAK_OUTPUT_FILES_WRITER_H
#define PAK_OUTPUT_FILES_WRITER_H

#include "output/files/cause.h"
#include "output/files/open_file.h"
#include "output/files/plan.h"
#include "output/files/trace_file.h"

typedef void pak_signal_handler(int number, siginfo_t *info, void *context);

struct pak_writer {
    struct pak_output_plan *plan;
    struct pak_row_context context;
    atomic_bool has_files;

    /* A rank on standby is left out by the stride, and has files only while it is stuck or has
     * failed. The helper sets the next two, and whoever learns of a failure the others. */
    atomic_bool is_on_standby;
    atomic_bool stands_still; /* for as long as the setting says */
    atomic_bool is_stuck;     /* for longer than it is used to, and it is its turn to write */
    atomic_bool has_failed;
    atomic_bool mends_faults; /* the model has, so its next fault need be no failure */

    atomic_bool is_closed;
    atomic_int error; /* an errno value, or 0 */
    struct pak_file const *failed_file;
    bool failure_is_logged;
    bool removal_is_logged;
    uint64_t synced_rows;              /* known to be on the disk; only the helper sets it */
    _Atomic uint64_t unconfirmed_rows; /* written after those, if a close or sync has failed */

    /* Whoever asks for a write sets these first. */
    _Atomic enum pak_state state;
    atomic_int exit_status;
    atomic_bool skipped_finalize;
    _Atomic(char const *) mpi_error;
    atomic_bool is_complete;  /* for the metadata */
    atomic_bool is_withdrawn; /* closing is to remove the files */
    _Atomic(pak_signal_handler *) own_handler;

    /* After a signal the files give the state as `signal`, until no handler is active and the model
     * has recorded something new. */
    struct pak_cause cause;
    _Atomic uint64_t progress_at_signal;

    /* Both are plus 1, and 0 before the first look at the threads. */
    _Atomic uint64_t progress_at_look;
    _Atomic uint64_t main_progress_at_look;

    atomic_bool is_moving_files;
    uint64_t progress;      /* the recorder's count, as last written */
    pak_ns_t progress_time; /* when that count was first seen */
    pak_ns_t flush_time;
    pak_ns_t writing_since;
    struct pak_credit credit;
    pak_ns_t credited; /* up to this time */
    struct pak_history history;
    struct pak_clock_log clock_checks;
    struct pak_clock_log wall_clock;
    struct pak_thread_stack stack_scratch;
    struct pak_open_file open;
    struct pak_trace_file trace;
};

/* `writer` must be all zero. */
void pak_writer_init(struct pak_writer *writer, struct pak_output_plan *plan);

/* All writes go between these two, which add their time to the flush time. */
void pak_writer_start_timing(struct pak_writer *writer);
void pak_writer_stop_timing(struct pak_writer *writer);

/* Creates, renames or removes the files, as the rank's component now demands. */
void pak_writer_follow_component(struct pak_writer *writer);

/* On standby, creates or removes the files, as the rank's state now demands. */
void pak_writer_follow_need(struct pak_writer *writer);

/* Extends the history, which also goes for a rank without files. Async-signal-safe. */
void pak_writer_measure(struct pak_writer *writer);

/* These are async-signal-safe. Each of the first five writes more than the one before:
 *
 *                            trace file                        open file
 *   write_rows               new rows
 *   write_events             new rows                          open events, status
 *   write_events_and_totals  new rows                          open events, status, totals
 *   write_newest             new rows, newest rows             open events, status, totals
 *   write_all                new rows, newest rows, trailer    open events, status, totals
 */
void pak_writer_write_rows(struct pak_writer *writer);
void pak_writer_write_events(struct pak_writer *writer);
void pak_writer_write_events_and_totals(struct pak_writer *writer);
void pak_writer_write_newest(struct pak_writer *writer);
void pak_writer_write_all(struct pak_writer *writer);

/* The write of a busy rank, once an interval: the events and the totals, sparingly if the plan says
 * so. */
void pak_writer_update(struct pak_writer *writer);

/* This is for a process that may be killed at any moment. The open file tells most about a hang,
 * so it is written once before the rows, which may take long. */
void pak_writer_write_all_open_file_first(struct pak_writer *writer);

/* Repairs the state of a write that was cut off for good. Returns false if the files are best left
 * alone. */
bool pak_writer_recover(struct pak_writer *writer);

/* Takes the results of closing or syncing the files, which concern earlier writes. */
void pak_writer_take_late_results(struct pak_writer *writer, int of_trace, int of_open_file);

/* Finds the failed writes that only closing the files would reveal, but leaves them open. */
void pak_writer_confirm(struct pak_writer *writer);

/* Writes all and closes the files. Removes the open file unless it shows an event or a failure. */
void pak_writer_close(struct pak_writer *writer);

void pak_writer_read_size_limit(struct pak_writer *writer);

/* Says once, and on one rank only, that the files are no longer where they were made. */
void pak_writer_check_directory(struct pak_writer *writer);
void pak_writer_log_failure(struct pak_writer *writer);

/* Any thread may call the rest at any time. */
static inline bool pak_writer_is_active(struct pak_writer *writer)
{
    return PAK_GET(writer->has_files) && !PAK_GET(writer->is_closed) && PAK_GET(writer->error) == 0;
}

/* Returns whether writing rows would make room in the rings. */
static inline bool pak_writer_takes_rows(struct pak_writer *writer)
{
    return pak_writer_is_active(writer) && !PAK_GET(writer->trace.is_full);
}

/* Returns whether the main thread has recorded nothing since the latest look at the threads. */
static inline bool pak_writer_has_look(struct pak_writer *writer)
{
    return atomic_load(&writer->main_progress_at_look) ==
           pak_recorder_main_progress(writer->plan->recorder) + 1;
}

/* Counts the finished events that the trace lacks, and that no append can add. */
uint64_t pak_writer_dropped(struct pak_writer *writer);

/* Counts those, and also the ones that are still in the rings. */
uint64_t pak_writer_unwritten(struct pak_writer *writer);

#endif
