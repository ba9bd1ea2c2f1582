/* From MPI_Wtime's seconds to CLOCK_MONOTONIC's nanoseconds. */
#ifndef PAK_COLLECTIVE_WTIME_H
#define PAK_COLLECTIVE_WTIME_H

#include "base/nanoseconds.h"

#include <stdbool.h>

/* Rounds in integers, so it raises no floating-point flag. False for NaN, and for
 * anything beyond 2^32 seconds. */
bool pak_seconds_to_ns(double seconds, pak_ns_t *ns);

/* CLOCK_MONOTONIC minus MPI_Wtime. False if MPI_Wtime cannot be called now. */
bool pak_wtime_measure_offset(pak_ns_t *offset);

#endif
