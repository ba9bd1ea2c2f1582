#include "record/clock.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>

#if defined(__x86_64__)
#include <cpuid.h>
#endif

/* A pair of readings is good to about 30 ns, so 1 ms gives the rate to 0.003 %. */
#define CALIBRATION_TIME PAK_MILLISECOND
#define UNIT_SLOPE (UINT64_C(1) << PAK_CLOCK_SLOPE_BITS)

/* A segment covers 1/32 of the time before it, so the pool outlasts any run. */
enum { SEGMENT_GROWTH = 32, SEGMENT_POOL = 2048, ANCHOR_TRIES = 8 };

struct anchor {
    pak_ticks_t ticks;
    pak_ns_t ns;
};

bool pak_clock_uses_counter;

static struct pak_clock_segment const identity = {.length = UINT64_MAX, .slope = UNIT_SLOPE};
_Atomic(struct pak_clock_segment const *) pak_clock_last_segment = &identity;

static struct pak_clock_segment segments[SEGMENT_POOL];
static atomic_uint segments_taken;

pak_ticks_t pak_clock_read_fallback(void)
{
    return (pak_ticks_t)pak_ns_monotonic();
}

#if defined(__x86_64__)
#define COUNTER_NAME "tsc"

/* The kernel takes the TSC off its list when it finds cores out of step. */
static bool counter_is_trustworthy(void)
{
    unsigned eax = 0;
    unsigned ebx = 0;
    unsigned ecx = 0;
    unsigned edx = 0;
    unsigned const invariant = 1U << 8;
    if (!__get_cpuid(0x80000007, &eax, &ebx, &ecx, &edx) || !(edx & invariant))
        return false;

    FILE *const list =
        fopen("/sys/devices/system/clocksource/clocksource0/available_clocksource", "re");
    if (!list)
        return false;
    bool listed = false;
    char source[32];
    while (!listed && fscanf(list, "%31s", source) == 1)
        listed = strcmp(source, "tsc") == 0;
    (void)fclose(list);
    return listed;
}
#elif defined(__aarch64__)
#define COUNTER_NAME "cntvct"

/* The architecture requires one constant-rate counter for all cores. */
static bool counter_is_trustworthy(void)
{
    return true;
}
#else
#define COUNTER_NAME ""

static bool counter_is_trustworthy(void)
{
    return false;
}
#endif

char const *pak_clock_name(void)
{
    return pak_clock_uses_counter ? COUNTER_NAME : "monotonic";
}

/* Keeps the quickest of several tries, since any one may be interrupted. */
static struct anchor read_anchor(void)
{
    struct anchor best = {0, 0};
    pak_ticks_t best_width = UINT64_MAX;
    for (int i = 0; i < ANCHOR_TRIES; i++) {
        pak_ticks_t const before = pak_clock_read_counter();
        pak_ns_t const ns = pak_ns_monotonic();
        pak_ticks_t const width = pak_clock_read_counter() - before;
        if (width <= best_width) {
            best_width = width;
            best = (struct anchor){before + width / 2, ns};
        }
    }
    return best;
}

static uint64_t slope_of(pak_ns_t rise, pak_ticks_t run)
{
    if (rise <= 0 || run == 0)
        return 0;
    return (uint64_t)(((__uint128_t)rise << PAK_CLOCK_SLOPE_BITS) / run);
}

static void calibrate(void)
{
    struct anchor const first = read_anchor();
    /* A slow counter needs longer for its own steps not to matter. */
    pak_ticks_t const enough_ticks = 100000;
    struct anchor last = first;
    while (last.ns - first.ns < CALIBRATION_TIME ||
           (last.ticks - first.ticks < enough_ticks && last.ns - first.ns < 10 * CALIBRATION_TIME))
        last = read_anchor();
    if (last.ticks <= first.ticks)
        return;

    segments[0] = (struct pak_clock_segment){
        .begin = first.ticks,
        .length = 2 * (last.ticks - first.ticks),
        .begin_ns = first.ns,
        .slope = slope_of(last.ns - first.ns, last.ticks - first.ticks),
        .anchor = first.ticks,
        .anchor_ns = first.ns,
    };
    atomic_store(&segments_taken, 1);
    atomic_store(&pak_clock_last_segment, &segments[0]);
    pak_clock_uses_counter = true;
}

static void prefer_counter(void)
{
    if (counter_is_trustworthy())
        calibrate();
}

static void keep_monotonic(void)
{
}

void pak_clock_init(bool allow_counter)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, allow_counter ? prefer_counter : keep_monotonic);
}

/* Starts where `last` ends, and aims at where CLOCK_MONOTONIC will be at its own end. */
static struct pak_clock_segment plan_segment(struct pak_clock_segment const *last,
                                             pak_ticks_t needed)
{
    struct anchor const now = read_anchor();
    struct pak_clock_segment next = {
        .begin = last->begin + last->length,
        .begin_ns = last->begin_ns + pak_clock_scale(last->length, last->slope),
        .anchor = now.ticks,
        .anchor_ns = now.ns,
        .previous = last,
    };
    pak_ticks_t const latest = now.ticks > needed ? now.ticks : needed;
    pak_ticks_t const end =
        latest + segments[0].length + (latest - segments[0].begin) / SEGMENT_GROWTH;
    uint64_t const rate = slope_of(now.ns - last->anchor_ns, now.ticks - last->anchor);
    pak_ns_t const end_ns = now.ns + pak_clock_scale(end - now.ticks, rate);

    next.length = end - next.begin;
    next.slope = slope_of(end_ns - next.begin_ns, next.length);
    return next;
}

/* Racing callers each plan a segment; one wins and the others' slots are wasted. */
static struct pak_clock_segment const *extend_to(pak_ticks_t ticks)
{
    struct pak_clock_segment const *last = atomic_load(&pak_clock_last_segment);
    while (ticks >= last->begin + last->length && atomic_load(&segments_taken) < SEGMENT_POOL) {
        unsigned const slot = atomic_fetch_add(&segments_taken, 1);
        if (slot >= SEGMENT_POOL)
            break;
        segments[slot] = plan_segment(last, ticks);
        if (atomic_compare_exchange_strong(&pak_clock_last_segment, &last, &segments[slot]))
            last = &segments[slot];
    }
    return last;
}

pak_ns_t pak_clock_search_ns(pak_ticks_t ticks)
{
    struct pak_clock_segment const *segment = extend_to(ticks);
    while (ticks < segment->begin && segment->previous)
        segment = segment->previous;
    if (ticks < segment->begin)
        return segment->begin_ns;
    return segment->begin_ns + pak_clock_scale(ticks - segment->begin, segment->slope);
}

uint64_t pak_clock_mean_slope(void)
{
    if (!pak_clock_uses_counter)
        return UNIT_SLOPE;
    pak_ticks_t const now = pak_clock_read_counter();
    return slope_of(pak_clock_to_ns(now) - segments[0].begin_ns, now - segments[0].begin);
}

pak_ticks_t pak_clock_ticks_in(pak_ns_t duration)
{
    uint64_t const slope = PAK_ACQUIRE(pak_clock_last_segment)->slope;
    return slope ? (pak_ticks_t)(((__uint128_t)duration << PAK_CLOCK_SLOPE_BITS) / slope) : 0;
}
