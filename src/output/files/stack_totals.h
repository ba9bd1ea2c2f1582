/* The part of the totals that has native stacks and samples. Async-signal-safe. */
#ifndef PAK_OUTPUT_FILES_STACK_TOTALS_H
#define PAK_OUTPUT_FILES_STACK_TOTALS_H

#include "output/files/cause.h"
#include "output/files/stream.h"
#include "record/recorder.h"

struct pak_stack_totals {
    bool has_look;     /* the main thread has recorded nothing since the latest */
    uint64_t progress; /* the rank's at that look */
    struct pak_cause *cause;
    bool has_samples;
    pak_ns_t origin;
    struct pak_thread_stack *scratch; /* as a signal's stack is small */
};

void pak_stack_totals_write(struct pak_stack_totals const *totals, struct pak_recorder *recorder,
                            struct pak_stream *stream);

#endif
