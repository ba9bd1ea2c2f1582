/* Keeps pthread_cancel away from a stretch of code. Safe in a signal handler. */
#ifndef PAK_BASE_CANCELLATION_H
#define PAK_BASE_CANCELLATION_H

#include <pthread.h>

struct pak_cancellation {
    int type;
    int state;
};

/* Within a call such as read, glibc makes the type asynchronous. In a handler that interrupts that
 * call, a request that is under way strikes whatever the state. */
static inline struct pak_cancellation pak_hold_cancellation(void)
{
    struct pak_cancellation own = {0};
    pthread_setcanceltype(PTHREAD_CANCEL_DEFERRED, &own.type);
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &own.state);
    return own;
}

static inline void pak_restore_cancellation(struct pak_cancellation own)
{
    pthread_setcancelstate(own.state, NULL);
    pthread_setcanceltype(own.type, NULL);
}

#endif
