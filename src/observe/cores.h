/* Whether the process gets the cores that it asks for. A core is what the kernel calls a CPU, so
 * each hardware thread is one. pak's own threads are left out. Async-signal-safe. */
#ifndef PAK_OBSERVE_CORES_H
#define PAK_OBSERVE_CORES_H

#include "base/nanoseconds.h"

#include <sched.h>

struct pak_cores {
    pak_ns_t queued; /* for how long the living threads were ready to run, but had no core */
    int busy_threads;
    cpu_set_t allowed;  /* to the busy threads and the main one */
    pak_ns_t host_idle; /* since it was booted, added over its cores; 0 if unknown */
};

/* A thread is busy if it has run or been queued for `busy_time`. */
void pak_cores_read(struct pak_cores *cores, pak_ns_t busy_time);

#endif
