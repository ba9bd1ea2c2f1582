/* Shields the model from our slow paths, and them from the model's settings. */
#ifndef PAK_BASE_GUARD_H
#define PAK_BASE_GUARD_H

#include <fenv.h>
#include <locale.h>

struct pak_guard {
    int saved_errno;
    int cancel_state;
    fenv_t floating_point;
    locale_t locale;
};

/* Until the matching leave, this thread has the C locale and default arithmetic
 * without traps, and cannot be cancelled. Leaving restores all that, and errno. */
void pak_guard_enter(struct pak_guard *guard);
void pak_guard_leave(struct pak_guard const *guard);

#endif
