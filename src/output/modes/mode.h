/* The write modes: who writes, and when. Private to this directory. */
#ifndef PAK_OUTPUT_MODES_MODE_H
#define PAK_OUTPUT_MODES_MODE_H

#include "base/registry.h"
#include "base/time_limits.h"
#include "output/files/metadata.h"
#include "output/files/step_file.h"
#include "output/files/writer.h"
#include "output/modes/helper.h"
#include "output/output.h"

/* Work on the files. Several may be asked for at once, and are done in this order. */
enum {
    PAK_JOB_STEP = 1 << 0,
    PAK_JOB_CHECK_LIMITS = 1 << 1,
    PAK_JOB_FOLLOW_COMPONENT = 1 << 2,
    PAK_JOB_SIGNAL = 1 << 3,
    PAK_JOB_DRAIN = 1 << 4,
    PAK_JOB_REFRESH = 1 << 5,
    PAK_JOB_FLUSH = 1 << 6,
    PAK_JOB_CONFIRM = 1 << 7,
    PAK_JOB_CLOSE = 1 << 8,
    PAK_JOB_REPORT = 1 << 9,
    PAK_JOB_METADATA = 1 << 10,
    /* The process is about to die, and must not do so in the middle of a later write. */
    PAK_JOB_KEEP_LOCK = 1 << 11,
    PAK_JOB_SYNC = 1 << 12 /* the helper's alone */
};

struct pak_mode {
    void (*changed)(void *output);
    void (*ring_fills)(void *output, struct pak_thread *thread);
    bool has_helper;
    bool writes_behind; /* a call may return before its step or metadata is written */
    unsigned jobs_after_naming;
    /* Returns once the jobs are done; false if it gave up waiting for that. */
    bool (*perform)(struct pak_output *output, unsigned jobs);
};

struct pak_output {
    struct pak_mode const *mode;
    struct pak_lock lock; /* over the writer */
    struct pak_helper helper;
    struct pak_registry_link signal_link;
    int pid;
    _Atomic(struct pak_document *) report; /* waiting to be written */
    atomic_int report_status;
    pthread_mutex_t stepping;
    struct pak_step_file steps;
    struct pak_writer writer;
};

extern struct pak_mode const pak_mode_at_finalize;
extern struct pak_mode const pak_mode_instant;
extern struct pak_mode const pak_mode_live;

/* Does the jobs on the calling thread. */
bool pak_output_perform_here(struct pak_output *output, unsigned jobs);

/* Waits for as long as the holder's writes advance, and `patience` if they do not. False then,
 * or if the caller is the holder. Async-signal-safe. */
bool pak_output_lock(struct pak_output *output, pak_ns_t patience);

/* Unlocking also lets in the signals that have waited for it, which a handler must not do. */
void pak_output_unlock(struct pak_output *output);
void pak_output_release(struct pak_output *output);

/* For a thread that holds the lock in code which will never resume, because a fatal
 * signal or a handler's exit has cut it off. False if the files are best left alone. */
bool pak_output_take_over(struct pak_output *output);

#endif
