/* The first thread's largest running totals at a few evenly spaced times. The difference of two
 * tells how fast the model went in between, and where the time went. When the list is full, every
 * other one is dropped. It takes one caller at a time, and is async-signal-safe. */
#ifndef PAK_OUTPUT_FILES_CHECKPOINTS_H
#define PAK_OUTPUT_FILES_CHECKPOINTS_H

#include "output/files/stream.h"
#include "record/checkpoint.h"
#include "record/recorder.h"

enum { PAK_CHECKPOINTS = 32 };

/* A zeroed struct is empty. */
struct pak_checkpoints {
    int count;
    pak_ns_t spacing;
    struct pak_checkpoint items[PAK_CHECKPOINTS];
};

/* Adds one if it is due. Returns whether that has dropped others. */
bool pak_checkpoints_take(struct pak_checkpoints *checkpoints, struct pak_recorder *recorder,
                          pak_ns_t time, pak_ns_t interval);

/* Writes those from number `first` on that are not after `time`, and returns the next number. */
int pak_checkpoints_write(struct pak_checkpoints const *checkpoints, int first, pak_ns_t time,
                          struct pak_stream *stream);

/* Returns about how many bytes those from number `first` on take. */
uint64_t pak_checkpoints_bytes(struct pak_checkpoints const *checkpoints, int first);

#endif
