/* The estimate of pak's own time on a rank: how often it was called, times what a call costs. */
#ifndef PAK_RECORD_OVERHEAD_H
#define PAK_RECORD_OVERHEAD_H

#include "base/nanoseconds.h"

/* All zero is unknown. */
struct pak_costs {
    pak_ns_t timer;   /* of a start and a stop that leave no row */
    pak_ns_t event;   /* of those that do */
    pak_ns_t writing; /* not for each, but in all: the model's threads' writes in `instant` */
};

/* `progress` and `filtered` are as in the files. `untraced` counts timer calls with tracing off.
 * The result is in ns. */
static inline double pak_overhead(struct pak_costs costs, uint64_t progress, uint64_t filtered,
                                  uint64_t untraced)
{
    double const events = progress > filtered ? (double)(progress - filtered) / 2 : 0;
    return events * (double)costs.event +
           ((double)filtered + (double)untraced) * (double)costs.timer + (double)costs.writing;
}

#endif
