/* Arithmetic on times and counts. A figure from a file may be negative (absent) or huge. */
#ifndef PAK_UTIL_NUMBERS_H
#define PAK_UTIL_NUMBERS_H

#include "base/nanoseconds.h"

static inline int64_t pak_min(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static inline int64_t pak_max(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

static inline int64_t pak_clamp(int64_t value, int64_t lowest, int64_t highest)
{
    return pak_max(lowest, pak_min(value, highest));
}

/* Gives 0 for an absent figure, and caps it so that a few can be added or multiplied by ten. */
static inline int64_t pak_bounded(int64_t figure)
{
    return pak_clamp(figure, 0, INT64_MAX / 64);
}

/* Adds a figure unless it is absent. The sum saturates at INT64_MAX. */
static inline void pak_add_figure(int64_t *sum, int64_t figure)
{
    if (figure > 0 && __builtin_add_overflow(*sum, figure, sum))
        *sum = INT64_MAX;
}

#endif
