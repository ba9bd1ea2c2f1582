/* All the files of one rank, the lock over them, and the jobs that can be done on them.
 * A job runs on the thread that calls for it. The write mode decides which thread that is. */
#ifndef PAK_OUTPUT_FILES_RANK_FILES_H
#define PAK_OUTPUT_FILES_RANK_FILES_H

#include "output/files/metadata.h"
#include "output/files/step_file.h"
#include "output/files/writer.h"

/* Several jobs may be asked for at once, and are done in this order. */
enum {
    PAK_JOB_STEP = 1 << 0,
    PAK_JOB_READ_SIZE_LIMIT = 1 << 1,
    PAK_JOB_MEASURE = 1 << 2,
    PAK_JOB_FOLLOW_COMPONENT = 1 << 3,
    PAK_JOB_FOLLOW_NEED = 1 << 4,
    PAK_JOB_SAVE_FOR_SIGNAL = 1 << 5,
    PAK_JOB_LOOK_AFTER_SIGNAL = 1 << 6,
    PAK_JOB_WRITE_ROWS = 1 << 7,
    PAK_JOB_UPDATE = 1 << 8,
    PAK_JOB_WRITE_EVENTS_AND_TOTALS = 1 << 9,
    PAK_JOB_WRITE_NEWEST = 1 << 10,
    PAK_JOB_WRITE_ALL = 1 << 11,
    PAK_JOB_CONFIRM = 1 << 12,
    PAK_JOB_CLOSE = 1 << 13,
    PAK_JOB_REPORT = 1 << 14,
    PAK_JOB_METADATA = 1 << 15,
    /* The process is about to die, and must not do so in the middle of a later write. */
    PAK_JOB_KEEP_LOCK = 1 << 16,
    /* Only the helper thread does these two, and it takes the look before all else. */
    PAK_JOB_SYNC = 1 << 17,
    PAK_JOB_LOOK = 1 << 18
};

struct pak_rank_files {
    struct pak_lock lock;
    /* When the sync under way began, or 0. Other threads' writes may advance meanwhile, so the
     * write progress does not show that a sync is stuck. */
    _Atomic pak_ns_t syncing_since;
    _Atomic(struct pak_document *) report; /* waiting to be written */
    atomic_int report_status;
    struct pak_step_file steps;
    struct pak_writer writer;
};

/* `files` must be all zero. No file is created before PAK_JOB_FOLLOW_COMPONENT. */
void pak_rank_files_init(struct pak_rank_files *files, struct pak_output_plan *plan);
void pak_rank_files_destroy(struct pak_rank_files *files);

static inline struct pak_write_progress *pak_rank_files_progress(struct pak_rank_files *files)
{
    return &files->writer.trace.write_progress;
}

/* Takes the lock and does the jobs. Returns false if it could not get the lock. */
bool pak_rank_files_perform(struct pak_rank_files *files, unsigned jobs);

/* Waits for the lock as long as its holder's writes advance. Returns false once they have not for
 * `limit`, or at once if the caller is the holder. Async-signal-safe. */
bool pak_rank_files_lock(struct pak_rank_files *files, pak_ns_t limit);

/* Unlocks, and then delivers the signals that the thread has deferred. */
void pak_rank_files_unlock(struct pak_rank_files *files);

/* Only unlocks, as a signal handler must not let other signals in. */
void pak_rank_files_unlock_in_handler(struct pak_rank_files *files);

/* The calling thread holds the lock in code that will never resume, because a fatal signal or a
 * handler's exit has cut it off. This repairs that write's state and unlocks. Returns false, still
 * locked, if the files are best left alone. */
bool pak_rank_files_take_over(struct pak_rank_files *files);

#endif
