/* The clock: raw ticks on the hot path, CLOCK_MONOTONIC nanoseconds afterwards. */
#ifndef PAK_RECORD_CLOCK_H
#define PAK_RECORD_CLOCK_H

#include "base/compiler.h"
#include "base/nanoseconds.h"

#include <stdbool.h>

typedef uint64_t pak_ticks_t;

extern PAK_HIDDEN bool pak_clock_uses_counter;

/* Chooses and calibrates the process's clock. Only the first call counts. */
void pak_clock_init(bool allow_counter);
char const *pak_clock_name(void);

PAK_INLINE pak_ticks_t pak_clock_read_counter(void)
{
#if defined(__x86_64__)
    return __builtin_ia32_rdtsc();
#elif defined(__aarch64__)
    pak_ticks_t ticks;
    __asm__ volatile("mrs %0, cntvct_el0" : "=r"(ticks));
    return ticks;
#else
    return 0;
#endif
}

PAK_COLD pak_ticks_t pak_clock_read_fallback(void);

PAK_INLINE pak_ticks_t pak_clock_now(void)
{
    return PAK_LIKELY(pak_clock_uses_counter) ? pak_clock_read_counter()
                                              : pak_clock_read_fallback();
}

/* Ticks map to nanoseconds along a chain of straight segments, each aimed at
 * CLOCK_MONOTONIC when it is first needed and never changed after. So the map is
 * monotonic, and gives one answer for a tick whenever and wherever it is asked. */
struct pak_clock_segment {
    pak_ticks_t begin;
    pak_ticks_t length;
    pak_ns_t begin_ns;
    uint64_t slope; /* ns per tick, in units of 2^-PAK_CLOCK_SLOPE_BITS */
    pak_ticks_t anchor;
    pak_ns_t anchor_ns; /* both clocks, as read when the segment was made */
    struct pak_clock_segment const *previous;
};

enum { PAK_CLOCK_SLOPE_BITS = 48 };

extern PAK_HIDDEN _Atomic(struct pak_clock_segment const *) pak_clock_last_segment;

PAK_INLINE pak_ns_t pak_clock_scale(pak_ticks_t ticks, uint64_t slope)
{
    return (pak_ns_t)(((__uint128_t)ticks * slope) >> PAK_CLOCK_SLOPE_BITS);
}

pak_ns_t pak_clock_search_ns(pak_ticks_t ticks);

/* Lock-free and async-signal-safe, as is all below. */
PAK_INLINE pak_ns_t pak_clock_to_ns(pak_ticks_t ticks)
{
    struct pak_clock_segment const *const segment = PAK_ACQUIRE(pak_clock_last_segment);
    pak_ticks_t const offset = ticks - segment->begin;
    if (PAK_LIKELY(offset < segment->length))
        return segment->begin_ns + pak_clock_scale(offset, segment->slope);
    return pak_clock_search_ns(ticks);
}

static inline pak_ns_t pak_clock_now_ns(void)
{
    return pak_clock_to_ns(pak_clock_now());
}

/* The slope over the whole run so far, to scale sums of intervals by. */
uint64_t pak_clock_mean_slope(void);

/* How many ticks last that long. */
pak_ticks_t pak_clock_ticks_in(pak_ns_t duration);

#endif
