/* Stands between the library and both MPI and the heap, to count and to be strict. */
#ifndef PAK_TESTS_WATCH_H
#define PAK_TESTS_WATCH_H

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

#define INTERPOSED __attribute__((visibility("default")))

/* watch_mpi.c makes MPI as unforgiving as the standard allows: no send is buffered, freeing a
 * communicator synchronizes, a truncated receive is fatal, and so is a call off the main thread.
 * If there is a log, each call that communicates adds a line: what, the peer and the bytes. */
extern FILE *mpi_log;
extern int communicators_held;

/* watch_heap.c sees only the calling thread, and only while this is set. */
extern _Thread_local bool is_heap_watched;
extern long heap_in_use;
extern long heap_peak;

/* If not 0, it counts down, and the allocation that reaches 0 fails. */
extern int allocations_until_failure;

#endif
