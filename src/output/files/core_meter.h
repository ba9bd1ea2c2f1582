/* Follows a rank's use of cores over the run, for the history and the totals' `cores`. It takes one
 * caller at a time, and is async-signal-safe. */
#ifndef PAK_OUTPUT_FILES_CORE_METER_H
#define PAK_OUTPUT_FILES_CORE_METER_H

#include "observe/cores.h"
#include "output/files/stream.h"

struct pak_core_meter {
    pak_ns_t began;
    pak_ns_t idle_then;
    struct pak_cores latest;

    /* Threads may end before their rank, so these hold until the run is twice as old. */
    int busy_threads;
    cpu_set_t allowed;
    pak_ns_t last_busy; /* since `began` */

    int idle_percent;
};

/* `meter` must be all zero. */
void pak_core_meter_init(struct pak_core_meter *meter, pak_ns_t now);

/* Returns the threads' time without a core since the last call. */
pak_ns_t pak_core_meter_measure(struct pak_core_meter *meter, pak_ns_t now);

void pak_core_meter_write(struct pak_core_meter const *meter, struct pak_stream *stream);

#endif
