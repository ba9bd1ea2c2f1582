/* Preloaded, it gives a process the clocks of a badly kept host:
 *     SKEW_PPM          how fast CLOCK_MONOTONIC runs
 *     SKEW_LATER_PPM    the same, once the program has called skew_turn
 *     SKEW_WALL_DRIFTS  1: CLOCK_REALTIME runs at that rate too, as it does on Linux
 *     SKEW_WALL_MS      how far CLOCK_REALTIME is ahead
 *     SKEW_STEP_MS      how far skew_turn sets it forward
 */
#include <dlfcn.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define EXPORTED __attribute__((visibility("default")))
#define MILLION INT64_C(1000000)
#define SECOND INT64_C(1000000000)

EXPORTED void skew_turn(void);

static int (*next_gettime)(clockid_t, struct timespec *);
static int64_t began, ppm, later_ppm, wall_drifts, wall_ahead, step;
static _Atomic int64_t turned = INT64_MAX;

static int64_t setting(char const *name, int64_t otherwise)
{
    char const *const text = getenv(name);
    return text ? strtoll(text, NULL, 10) : otherwise;
}

static int64_t true_time(clockid_t clock)
{
    struct timespec now;
    next_gettime(clock, &now);
    return now.tv_sec * SECOND + now.tv_nsec;
}

__attribute__((constructor)) static void begin(void)
{
    ppm = setting("SKEW_PPM", 0);
    later_ppm = setting("SKEW_LATER_PPM", ppm);
    wall_drifts = setting("SKEW_WALL_DRIFTS", 0);
    wall_ahead = setting("SKEW_WALL_MS", 0) * MILLION;
    step = setting("SKEW_STEP_MS", 0) * MILLION;
    *(void **)&next_gettime = dlsym(RTLD_NEXT, "clock_gettime");
    began = true_time(CLOCK_MONOTONIC);
}

void skew_turn(void)
{
    turned = true_time(CLOCK_MONOTONIC);
}

static int64_t gained_by(int64_t now)
{
    int64_t const turn = turned < now ? turned : now;
    return ((turn - began) * ppm + (now - turn) * later_ppm) / MILLION;
}

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
EXPORTED int clock_gettime(clockid_t clock, struct timespec *time)
{
    if (!next_gettime || (clock != CLOCK_MONOTONIC && clock != CLOCK_REALTIME))
        return (int)syscall(SYS_clock_gettime, clock, time);
    int64_t const now = true_time(CLOCK_MONOTONIC);
    int64_t const result = clock == CLOCK_MONOTONIC
                               ? now + gained_by(now)
                               : true_time(CLOCK_REALTIME) + wall_ahead +
                                     wall_drifts * gained_by(now) + (now >= turned ? step : 0);
    *time = (struct timespec){result / SECOND, result % SECOND};
    return 0;
}
