/* Whether a rank's resident memory kept growing until its history ends. A single leap, as at the
 * start or for the final output, is no growth, and neither is what rises and falls. Mapped files
 * are left out, since the kernel takes their pages back at need. */
#ifndef PAK_MODEL_MEMORY_GROWTH_H
#define PAK_MODEL_MEMORY_GROWTH_H

#include "model/snapshot.h"

struct pak_memory_growth {
    double rate;     /* bytes per second; 0 if it does not grow */
    double since;    /* seconds, on the run's axis */
    double from, to; /* bytes */
};

/* The snapshot needs PAK_READ_TRENDS. */
struct pak_memory_growth pak_memory_growth_of(struct pak_snapshot const *snapshot);

/* "by 83.9 MB a second, from 12.1 MB at 0.3 s to 420 MB" */
char const *pak_memory_growth_phrase(struct pak_memory_growth const *growth);

#endif
