/* Lets others read what one writer changes, without ever making that writer wait. */
#ifndef PAK_RECORD_SEQUENCE_LOCK_H
#define PAK_RECORD_SEQUENCE_LOCK_H

#include "base/compiler.h"

#include <stdbool.h>
#include <stdint.h>

/* Copies a multiple of 16 bytes that their owner may be rewriting. The caller checks
 * afterwards whether the copy is good. */
__attribute__((no_sanitize("thread"))) static inline void
pak_copy_racing(void *to, void const *from, size_t bytes)
{
    typedef uint64_t chunk __attribute__((vector_size(16), aligned(1), may_alias));
#pragma GCC unroll 8
    for (size_t i = 0; i < bytes / sizeof(chunk); i++)
        ((chunk *)to)[i] = ((chunk const volatile *)from)[i];
}

/* The version is odd between these two. */
PAK_INLINE void pak_sequence_begin_change(_Atomic uint64_t *version)
{
    PAK_ADD(*version, 1);
    atomic_thread_fence(memory_order_release);
}

PAK_INLINE void pak_sequence_end_change(_Atomic uint64_t *version)
{
    PAK_PUBLISH(*version, PAK_GET(*version) + 1);
}

/* False if the copy may be torn. The tries are bounded, because a signal handler may
 * have interrupted the writer. */
static inline bool pak_sequence_read(_Atomic uint64_t *version, void *to, void const *from,
                                     size_t bytes)
{
    for (int i = 0; i < 1000; i++) {
        uint64_t const before = PAK_ACQUIRE(*version);
        pak_copy_racing(to, from, bytes);
        atomic_thread_fence(memory_order_acquire);
        if (before % 2 == 0 && PAK_GET(*version) == before)
            return true;
    }
    return false;
}

#endif
