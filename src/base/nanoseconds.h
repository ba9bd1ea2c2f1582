/* Times in nanoseconds, and the system's clocks. All of it is async-signal-safe. */
#ifndef PAK_BASE_NANOSECONDS_H
#define PAK_BASE_NANOSECONDS_H

#include <stdint.h>
#include <sys/select.h>
#include <time.h>

typedef int64_t pak_ns_t;

#define PAK_MICROSECOND INT64_C(1000)
#define PAK_MILLISECOND INT64_C(1000000)
#define PAK_SECOND INT64_C(1000000000)
#define PAK_FOREVER INT64_MAX

static inline double pak_seconds(pak_ns_t time)
{
    return (double)time / PAK_SECOND;
}

static inline pak_ns_t pak_ns_min(pak_ns_t a, pak_ns_t b)
{
    return a < b ? a : b;
}

static inline pak_ns_t pak_ns_max(pak_ns_t a, pak_ns_t b)
{
    return a > b ? a : b;
}

/* For times that are not negative. It stops at PAK_FOREVER. */
static inline pak_ns_t pak_ns_sum(pak_ns_t a, pak_ns_t b)
{
    return a > PAK_FOREVER - b ? PAK_FOREVER : a + b;
}

static inline pak_ns_t pak_ns_read(clockid_t clock)
{
    struct timespec now = {0, 0};
    clock_gettime(clock, &now);
    return now.tv_sec * PAK_SECOND + now.tv_nsec;
}

static inline pak_ns_t pak_ns_monotonic(void)
{
    return pak_ns_read(CLOCK_MONOTONIC);
}

static inline pak_ns_t pak_ns_wall(void)
{
    return pak_ns_read(CLOCK_REALTIME);
}

/* Returns another clock minus CLOCK_MONOTONIC. It takes the quickest of several tries, since any
 * one may be interrupted. */
static inline pak_ns_t pak_ns_lead_of(pak_ns_t (*read_clock)(void), int tries)
{
    pak_ns_t lead = 0;
    pak_ns_t best_width = PAK_FOREVER;
    for (int i = 0; i < tries; i++) {
        pak_ns_t const before = pak_ns_monotonic();
        pak_ns_t const other = read_clock();
        pak_ns_t const width = pak_ns_monotonic() - before;
        if (width < best_width) {
            best_width = width;
            lead = other - before - width / 2;
        }
    }
    return lead;
}

static inline pak_ns_t pak_ns_wall_offset(void)
{
    return pak_ns_lead_of(pak_ns_wall, 8);
}

static inline struct timespec pak_ns_to_timespec(pak_ns_t time)
{
    return (struct timespec){.tv_sec = time / PAK_SECOND, .tv_nsec = time % PAK_SECOND};
}

/* A signal may end it early. pselect is on POSIX's signal-safe list; nanosleep is not. */
static inline void pak_ns_sleep(pak_ns_t duration)
{
    struct timespec const timeout = pak_ns_to_timespec(duration);
    pselect(0, NULL, NULL, NULL, &timeout, NULL);
}

#endif
