/* The least, mean and greatest of one figure over some ranks. */
#ifndef PAK_UTIL_SPREAD_H
#define PAK_UTIL_SPREAD_H

#include <math.h>
#include <stdint.h>

/* A zeroed struct has no ranks. */
struct pak_spread {
    int64_t count;
    double min, max, sum;
    int max_rank;
};

static inline void pak_spread_add(struct pak_spread *spread, double value, int rank)
{
    if (spread->count == 0 || value < spread->min)
        spread->min = value;
    if (spread->count == 0 || value > spread->max) {
        spread->max = value;
        spread->max_rank = rank;
    }
    spread->sum += value;
    spread->count++;
}

/* NAN without ranks. */
static inline double pak_spread_mean(struct pak_spread const *spread)
{
    return spread->count > 0 ? spread->sum / (double)spread->count : NAN;
}

#endif
