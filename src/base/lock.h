/* Waiting and locking on futexes. Unlike pthread's, these are async-signal-safe,
 * and a handler can tell that it interrupted the lock's holder. They may set errno. */
#ifndef PAK_BASE_LOCK_H
#define PAK_BASE_LOCK_H

#include "base/compiler.h"
#include "base/nanoseconds.h"

#include <stdbool.h>

/* Sleeps while *word is `seen`, for at most `timeout`. May return early. */
void pak_futex_wait(_Atomic uint32_t *word, uint32_t seen, pak_ns_t timeout);
void pak_futex_wake_all(_Atomic uint32_t *word);

/* Returns a number that is nonzero, and different for each of a process's threads. */
uint32_t pak_thread_token(void);

/* Returns the kernel's id of the calling thread. */
int pak_own_tid(void);

struct pak_lock {
    _Atomic uint32_t word; /* 0, or the holder's token and a bit for sleepers */
};

/* Returns false if it could not get the lock within `timeout`, which may be PAK_FOREVER. */
bool pak_lock_acquire(struct pak_lock *lock, pak_ns_t timeout);
void pak_lock_release(struct pak_lock *lock);
bool pak_lock_is_mine(struct pak_lock *lock);

#endif
