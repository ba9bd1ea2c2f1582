#include "watch.h"

#include <errno.h>
#include <malloc.h>
#include <stdlib.h>

void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *ptr, size_t size);
void *__libc_memalign(size_t alignment, size_t size);
void __libc_free(void *ptr);

_Thread_local bool is_heap_watched;
long heap_in_use;
long heap_peak;
int allocations_until_failure;

static bool must_fail(void)
{
    if (!is_heap_watched || allocations_until_failure == 0 || --allocations_until_failure > 0)
        return false;
    errno = ENOMEM;
    return true;
}

static long size_of(void *block)
{
    return is_heap_watched ? (long)malloc_usable_size(block) : 0;
}

static void *counted(void *block, long replaced)
{
    if (is_heap_watched && block) {
        heap_in_use += size_of(block) - replaced;
        heap_peak = heap_in_use > heap_peak ? heap_in_use : heap_peak;
    }
    return block;
}

INTERPOSED void *malloc(size_t size)
{
    return must_fail() ? NULL : counted(__libc_malloc(size), 0);
}

INTERPOSED void *calloc(size_t nmemb, size_t size)
{
    return must_fail() ? NULL : counted(__libc_calloc(nmemb, size), 0);
}

INTERPOSED void *aligned_alloc(size_t alignment, size_t size)
{
    return must_fail() ? NULL : counted(__libc_memalign(alignment, size), 0);
}

INTERPOSED void *realloc(void *ptr, size_t size)
{
    long const replaced = size_of(ptr);
    return must_fail() ? NULL : counted(__libc_realloc(ptr, size), replaced);
}

INTERPOSED void free(void *ptr)
{
    if (is_heap_watched)
        heap_in_use -= size_of(ptr);
    __libc_free(ptr);
}
