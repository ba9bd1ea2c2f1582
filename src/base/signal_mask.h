/* Keeps signal handlers away from a stretch of code. Async-signal-safe. */
#ifndef PAK_BASE_SIGNAL_MASK_H
#define PAK_BASE_SIGNAL_MASK_H

#include <pthread.h>
#include <signal.h>

/* Returns the thread's mask so far, for pak_restore_signals. */
static inline sigset_t pak_block_all_signals(void)
{
    sigset_t all;
    sigset_t own;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &own);
    return own;
}

static inline void pak_restore_signals(sigset_t const *own)
{
    pthread_sigmask(SIG_SETMASK, own, NULL);
}

#endif
