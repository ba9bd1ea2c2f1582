/* Allocation for the recorder's slow paths, which must leave errno alone. */
#ifndef PAK_BASE_MEMORY_H
#define PAK_BASE_MEMORY_H

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { PAK_CACHE_LINE = 64 };

static inline void *pak_allocate_zeroed(size_t count, size_t size)
{
    int const saved_errno = errno;
    void *const memory = calloc(count, size);
    errno = saved_errno;
    return memory;
}

/* The memory is zeroed, and starts at a cache line. */
static inline void *pak_allocate_lines(size_t size)
{
    int const saved_errno = errno;
    void *memory = NULL;
    int const error = posix_memalign(&memory, PAK_CACHE_LINE, size);
    errno = saved_errno;
    return error ? NULL : memset(memory, 0, size);
}

#endif
