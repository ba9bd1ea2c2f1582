/* The time limits after which the library stops waiting, all in one place.
 *
 * pak's own tests divide them all by the whole number in the environment variable
 * PAK_TEST_TIME_LIMIT_DIVISOR, so as not to sit them out. That is no setting for users, and any
 * release may change it. */
#ifndef PAK_BASE_TIME_LIMITS_H
#define PAK_BASE_TIME_LIMITS_H

#include "base/nanoseconds.h"

enum pak_time_limit {
    /* A disk that has answered no call for this long has stalled. */
    PAK_LIMIT_STALL,
    /* A signal handler gives up sooner on another thread's writes that do not advance. */
    PAK_LIMIT_STALL_IN_HANDLER,
    /* The process is killed if a fatal signal's own writes do not advance for this long. */
    PAK_LIMIT_WATCHDOG,
    /* A handler of the model's that has not returned by then is taken to have jumped away. */
    PAK_LIMIT_MODEL_HANDLER,
    /* Whoever removes an object from a registry waits this long for visitors to leave. */
    PAK_LIMIT_REGISTRY_VISIT,
    /* A clock check is left out if it cannot get the lock on the files in this time. */
    PAK_LIMIT_CLOCK_CHECK,
    PAK_LIMIT_COUNT
};

/* Reads the variable. Until then the limits are the usual ones. */
void pak_time_limits_init(void);

/* Async-signal-safe. */
pak_ns_t pak_time_limit(enum pak_time_limit limit);

#endif
