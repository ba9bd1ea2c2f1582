#include "base/time_limits.h"

#include "base/compiler.h"

#include <stdbool.h>
#include <stdlib.h>

/* This keeps the limit on a stall at a second or more, as its message is in whole seconds. */
enum { MAX_DIVISOR = 10 };

static pak_ns_t const limits[PAK_LIMIT_COUNT] = {
    [PAK_LIMIT_STALL] = 10 * PAK_SECOND,         [PAK_LIMIT_STALL_IN_HANDLER] = 2 * PAK_SECOND,
    [PAK_LIMIT_WATCHDOG] = 4 * PAK_SECOND,       [PAK_LIMIT_MODEL_HANDLER] = 10 * PAK_SECOND,
    [PAK_LIMIT_REGISTRY_VISIT] = 2 * PAK_SECOND, [PAK_LIMIT_CLOCK_CHECK] = PAK_SECOND,
};

static atomic_long divisor = 1;

void pak_time_limits_init(void)
{
    char const *const text = getenv("PAK_TEST_TIME_LIMIT_DIVISOR");
    char *rest = NULL;
    long const value = text ? strtol(text, &rest, 10) : 0;
    bool const is_valid = value >= 1 && value <= MAX_DIVISOR && *rest == '\0';
    PAK_SET(divisor, is_valid ? value : 1);
}

pak_ns_t pak_time_limit(enum pak_time_limit limit)
{
    return limits[limit] / PAK_GET(divisor);
}
