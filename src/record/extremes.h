/* A call path's shortest and longest call, in the whole run and since the last pak_reset. */
#ifndef PAK_RECORD_EXTREMES_H
#define PAK_RECORD_EXTREMES_H

#include "base/compiler.h"
#include "base/nanoseconds.h"

#include <stdbool.h>

/* All zero is none. */
struct pak_extremes {
    pak_ns_t shortest;
    pak_ns_t longest;
    bool exist;
};

static inline void pak_extremes_cover(struct pak_extremes *extremes, struct pak_extremes other)
{
    if (extremes->exist && other.exist)
        other = (struct pak_extremes){pak_ns_min(extremes->shortest, other.shortest),
                                      pak_ns_max(extremes->longest, other.longest), true};
    if (other.exist)
        *extremes = other;
}

enum pak_period { PAK_WHOLE_RUN, PAK_SINCE_RESET, PAK_PERIOD_COUNT };

/* The same as a thread keeps them, in any unit, while others read. All zero is none. */
struct pak_duration_range {
    _Atomic uint64_t inverted_shortest;
    _Atomic uint64_t longest;
};

PAK_INLINE void pak_duration_range_add(struct pak_duration_range *range, uint64_t duration)
{
    if (duration > PAK_GET(range->longest))
        PAK_SET(range->longest, duration);
    if (~duration > PAK_GET(range->inverted_shortest))
        PAK_SET(range->inverted_shortest, ~duration);
}

static inline void pak_duration_range_clear(struct pak_duration_range *range)
{
    PAK_SET(range->inverted_shortest, 0);
    PAK_SET(range->longest, 0);
}

/* The result has the range's unit. */
static inline struct pak_extremes pak_duration_range_read(struct pak_duration_range *range)
{
    uint64_t const inverted = PAK_GET(range->inverted_shortest);
    pak_ns_t const longest = (pak_ns_t)PAK_GET(range->longest);
    pak_ns_t const shortest = (pak_ns_t)~inverted;
    return inverted ? (struct pak_extremes){shortest, pak_ns_max(shortest, longest), true}
                    : (struct pak_extremes){0};
}

#endif
