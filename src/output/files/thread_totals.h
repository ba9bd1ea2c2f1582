/* The part of the totals that tells a rank's recording threads apart: when each last recorded, and
 * how the others spend their time while the main thread stands still. Async-signal-safe. */
#ifndef PAK_OUTPUT_FILES_THREAD_TOTALS_H
#define PAK_OUTPUT_FILES_THREAD_TOTALS_H

#include "output/files/stream.h"
#include "record/recorder.h"

void pak_thread_totals_write(struct pak_recorder *recorder, pak_ns_t origin,
                             struct pak_stream *stream);

#endif
