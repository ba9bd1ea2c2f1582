/* Hints and atomics shorthands for the hot path. */
#ifndef PAK_BASE_COMPILER_H
#define PAK_BASE_COMPILER_H

#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>

#define PAK_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define PAK_UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define PAK_INLINE static inline __attribute__((always_inline))
#define PAK_NOINLINE __attribute__((noinline))
#define PAK_COLD __attribute__((noinline, cold))
#define PAK_LINE_ALIGNED __attribute__((aligned(64))) /* a short function is one fetch */
#define PAK_HIDDEN __attribute__((visibility("hidden")))
#define PAK_PRINTF(format_index, first) __attribute__((format(printf, format_index, first)))

/* Initial-exec storage is reached without a call, and so also from a signal handler. */
#define PAK_THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))

/* Without a special flag the compiler would fetch the line only to read it. */
#if defined(__x86_64__)
#define PAK_PREFETCH_TO_WRITE(address) __asm__("prefetchw %0" : : "m"(*(char const *)(address)))
#else
#define PAK_PREFETCH_TO_WRITE(address) __builtin_prefetch(address, 1)
#endif

#define PAK_COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define PAK_CONTAINER_OF(pointer, type, member)                                                    \
    ((type *)(void *)((char *)(pointer)-offsetof(type, member)))

_Static_assert(ATOMIC_BOOL_LOCK_FREE == 2 && ATOMIC_INT_LOCK_FREE == 2 &&
                   ATOMIC_LONG_LOCK_FREE == 2 && ATOMIC_POINTER_LOCK_FREE == 2,
               "signal handlers may use only atomics that take no lock");

/* These are for a value that one thread writes and others only sample. They are plain moves. */
#define PAK_GET(object) atomic_load_explicit(&(object), memory_order_relaxed)
#define PAK_SET(object, value) atomic_store_explicit(&(object), (value), memory_order_relaxed)
#define PAK_ADD(object, amount) pak_add_alone(&(object), amount)

/* Compilers never merge an atomic load, sum and store, though one instruction would do. */
PAK_INLINE void pak_add_alone(_Atomic uint64_t *sum, uint64_t amount)
{
#if defined(__x86_64__)
    __asm__("addq %1, %0" : "+m"(*sum) : "er"(amount) : "cc");
#else
    PAK_SET(*sum, PAK_GET(*sum) + amount);
#endif
}

/* Whoever acquires a published value also sees all that was written before it. */
#define PAK_PUBLISH(object, value) atomic_store_explicit(&(object), (value), memory_order_release)
#define PAK_ACQUIRE(object) atomic_load_explicit(&(object), memory_order_acquire)

#endif
