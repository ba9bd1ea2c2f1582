/* Arithmetic on times and counts. Those from files may be absent, which is negative, or absurd. */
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

/* 0 if absent, and too small to overflow when a few are added up or one is multiplied by ten. */
static inline int64_t pak_bounded(int64_t figure)
{
    return pak_clamp(figure, 0, INT64_MAX / 64);
}

/* Skips an absent figure, and stops at the largest sum. */
static inline void pak_add_figure(int64_t *sum, int64_t figure)
{
    if (figure > 0 && __builtin_add_overflow(*sum, figure, sum))
        *sum = INT64_MAX;
}

static inline double pak_seconds(pak_ns_t time)
{
    return (double)time / PAK_SECOND;
}

#endif
