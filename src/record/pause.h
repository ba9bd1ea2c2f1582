/* The timers' clock, which stands still during a pause. So a timer may run across any number of
 * pauses, and no other thread has to touch it.
 *
 * Its state is one word, which a signal handler can read. At 0 or above it is how many ticks the
 * timers' clock is behind the real one. Below 0 it is the complement of where that clock stands. */
#ifndef PAK_RECORD_PAUSE_H
#define PAK_RECORD_PAUSE_H

#include "record/clock.h"

typedef int64_t pak_pause_t;

PAK_INLINE bool pak_is_paused(pak_pause_t state)
{
    return state < 0;
}

PAK_INLINE pak_ticks_t pak_timer_time(pak_pause_t state, pak_ticks_t real_time)
{
    return pak_is_paused(state) ? (pak_ticks_t)~state : real_time - (pak_ticks_t)state;
}

/* All pauses so far, with the one under way. */
static inline pak_ticks_t pak_paused_ticks(pak_pause_t state, pak_ticks_t now)
{
    pak_ticks_t const timer_time = pak_timer_time(state, now);
    return now > timer_time ? now - timer_time : 0;
}

/* The state from `now` on. */
static inline pak_pause_t pak_pause_set(pak_pause_t state, bool is_paused, pak_ticks_t now)
{
    return is_paused ? ~(pak_pause_t)pak_timer_time(state, now)
                     : (pak_pause_t)pak_paused_ticks(state, now);
}

#endif
