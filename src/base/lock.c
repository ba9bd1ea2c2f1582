#include "base/lock.h"

#include <limits.h>
#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#define SLEEPERS UINT32_C(0x80000000)

void pak_futex_wait(_Atomic uint32_t *word, uint32_t seen, pak_ns_t timeout)
{
    if (timeout <= 0)
        return;
    struct timespec const limit = pak_ns_to_timespec(timeout);
    syscall(SYS_futex, word, FUTEX_WAIT_PRIVATE, seen, timeout == PAK_FOREVER ? NULL : &limit);
}

static void wake(_Atomic uint32_t *word, int sleepers)
{
    syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, sleepers);
}

void pak_futex_wake_all(_Atomic uint32_t *word)
{
    wake(word, INT_MAX);
}

uint32_t pak_thread_token(void)
{
    static _Atomic uint32_t issued;
    static PAK_THREAD_LOCAL uint32_t token;

    if (PAK_UNLIKELY(token == 0))
        token = atomic_fetch_add(&issued, 1) % (SLEEPERS - 1) + 1;
    return token;
}

int pak_own_tid(void)
{
    return (int)syscall(SYS_gettid);
}

bool pak_lock_acquire(struct pak_lock *lock, pak_ns_t timeout)
{
    uint32_t const token = pak_thread_token();
    uint32_t seen = 0;
    if (atomic_compare_exchange_strong(&lock->word, &seen, token))
        return true;

    pak_ns_t const began = pak_ns_monotonic();
    for (;;) {
        /* Others may still sleep, so whoever had to wait keeps the bit set. */
        seen = atomic_load(&lock->word);
        if (!atomic_compare_exchange_strong(&lock->word, &seen, (seen ? seen : token) | SLEEPERS))
            continue;
        if (seen == 0)
            return true;
        pak_ns_t const left =
            timeout == PAK_FOREVER ? PAK_FOREVER : timeout - (pak_ns_monotonic() - began);
        if (left <= 0)
            return false;
        pak_futex_wait(&lock->word, seen | SLEEPERS, left);
    }
}

void pak_lock_release(struct pak_lock *lock)
{
    if (atomic_exchange(&lock->word, 0) & SLEEPERS)
        wake(&lock->word, 1);
}

bool pak_lock_is_mine(struct pak_lock *lock)
{
    return (atomic_load(&lock->word) & ~SLEEPERS) == pak_thread_token();
}
