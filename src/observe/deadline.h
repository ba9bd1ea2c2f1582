/* A time after which work is given up, or sooner if somebody rings a bell. Async-signal-safe. */
#ifndef PAK_OBSERVE_DEADLINE_H
#define PAK_OBSERVE_DEADLINE_H

#include "base/nanoseconds.h"

#include <stdatomic.h>
#include <stdbool.h>

struct pak_deadline {
    pak_ns_t time;          /* on CLOCK_MONOTONIC */
    _Atomic uint32_t *bell; /* has rung once it differs from `quiet_bell`; may be NULL */
    uint32_t quiet_bell;
};

static inline bool pak_deadline_has_passed(struct pak_deadline const *deadline)
{
    return pak_ns_monotonic() >= deadline->time ||
           (deadline->bell && atomic_load(deadline->bell) != deadline->quiet_bell);
}

#endif
