#include "base/guard.h"

#include <errno.h>
#include <pthread.h>

PAK_THREAD_LOCAL bool pak_is_inside_library;

static locale_t c_locale;

static void create_c_locale(void)
{
    c_locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
}

void pak_guard_enter(struct pak_guard *guard)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    guard->was_inside = pak_is_inside_library;
    pak_is_inside_library = true;
    guard->saved_errno = errno;
    guard->cancellation = pak_hold_cancellation();
    feholdexcept(&guard->floating_point);
    fesetround(FE_TONEAREST);
    pthread_once(&once, create_c_locale);
    guard->locale = uselocale(c_locale);
}

void pak_guard_leave(struct pak_guard const *guard)
{
    uselocale(guard->locale);
    fesetenv(&guard->floating_point);
    pak_restore_cancellation(guard->cancellation);
    errno = guard->saved_errno;
    pak_is_inside_library = guard->was_inside;
}
