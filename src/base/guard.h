/* The guard goes around each slow path. It keeps the model's errno, locale and floating-point
 * state from being changed by our code, and from affecting it. */
#ifndef PAK_BASE_GUARD_H
#define PAK_BASE_GUARD_H

#include "base/cancellation.h"
#include "base/compiler.h"

#include <fenv.h>
#include <locale.h>
#include <stdbool.h>

/* It is set under a guard and within a traced MPI call, when MPI calls are not the model's. */
extern PAK_HIDDEN PAK_THREAD_LOCAL bool pak_is_inside_library;

struct pak_guard {
    bool was_inside;
    int saved_errno;
    struct pak_cancellation cancellation;
    fenv_t floating_point;
    locale_t locale;
};

/* Until the matching leave, this thread has the C locale and default arithmetic
 * without traps, and cannot be cancelled. Leaving restores all that, and errno. */
void pak_guard_enter(struct pak_guard *guard);
void pak_guard_leave(struct pak_guard const *guard);

#endif
