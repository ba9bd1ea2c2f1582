#include "output/files/deferred_signals.h"

#include "base/compiler.h"

#include <signal.h>

enum { STANDARD_SIGNALS = 32 };

static PAK_THREAD_LOCAL atomic_uint deferred; /* a bit for each signal number */

void pak_deferred_signals_add(int number)
{
    atomic_fetch_or(&deferred, 1U << number);
}

void pak_deferred_signals_deliver(void)
{
    if (PAK_LIKELY(atomic_load(&deferred) == 0))
        return;
    unsigned const numbers = atomic_exchange(&deferred, 0);
    sigset_t set;
    sigemptyset(&set);
    for (int number = 1; number < STANDARD_SIGNALS; number++)
        if (numbers & 1U << number)
            sigaddset(&set, number);
    pthread_sigmask(SIG_UNBLOCK, &set, NULL);
}
