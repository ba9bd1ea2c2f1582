/* The counter is chosen, and its ticks become the time of CLOCK_MONOTONIC. */
#include "record/clock.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

int main(void)
{
    pak_clock_init(true);
    if (strcmp(pak_clock_name(), "cntvct") != 0) {
        fprintf(stderr, "the clock is %s instead of cntvct\n", pak_clock_name());
        return 1;
    }
    pak_ns_sleep(100 * PAK_MILLISECOND);

    pak_ns_t const slack = 5 * PAK_MILLISECOND; /* an emulated counter is coarse */
    pak_ns_t const before = pak_ns_monotonic();
    pak_ns_t const now = pak_clock_now_ns();
    if (now >= before - slack && now <= pak_ns_monotonic() + slack)
        return 0;
    fprintf(stderr, "the clock is off by %" PRId64 " ns\n", now - before);
    return 1;
}
