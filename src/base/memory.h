/* Allocation for the recorder's slow paths, which must leave errno alone. */
#ifndef PAK_BASE_MEMORY_H
#define PAK_BASE_MEMORY_H

#include <errno.h>
#include <stdlib.h>

static inline void *pak_allocate_zeroed(size_t count, size_t size)
{
    int const saved_errno = errno;
    void *const memory = calloc(count, size);
    errno = saved_errno;
    return memory;
}

#endif
