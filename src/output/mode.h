/* The write modes: who writes, and when. Private to this directory. */
#ifndef PAK_OUTPUT_MODE_H
#define PAK_OUTPUT_MODE_H

#include "output/output.h"
#include "output/writer.h"

/* Work on the files. Several may be asked for at once, and are done in this order. */
enum {
    PAK_JOB_FOLLOW_COMPONENT = 1 << 0,
    PAK_JOB_UPDATE = 1 << 1,
    PAK_JOB_FLUSH = 1 << 2,
    PAK_JOB_CLOSE = 1 << 3,
    PAK_JOB_METADATA = 1 << 4
};

struct pak_mode {
    void (*changed)(void *output);
    unsigned jobs_after_naming;
    /* Returns once the jobs are done; false if it gave up waiting for that. */
    bool (*perform)(struct pak_output *output, unsigned jobs);
};

struct pak_output {
    struct pak_mode const *mode;
    struct pak_lock lock; /* over the writer */
    struct pak_writer writer;
};

extern struct pak_mode const pak_mode_at_finalize;
extern struct pak_mode const pak_mode_instant;

/* Does the jobs on the calling thread. */
bool pak_output_perform_here(struct pak_output *output, unsigned jobs);

#endif
