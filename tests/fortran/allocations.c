/* Counts each thread's heap allocations, by standing in front of glibc's allocator. */
#include <stdlib.h>

int allocations_so_far(void);

static _Thread_local int allocations __attribute__((tls_model("initial-exec")));

int allocations_so_far(void)
{
    return allocations;
}

/* A sanitizer has an allocator of its own, which calls this hook. */
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
void __sanitizer_malloc_hook(void const volatile *memory, size_t size);

void __sanitizer_malloc_hook(void const volatile *memory, size_t size)
{
    (void)memory, (void)size;
    allocations++;
}
#else
/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *ptr, size_t size);
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

void *malloc(size_t size)
{
    allocations++;
    return __libc_malloc(size);
}

void *calloc(size_t nmemb, size_t size)
{
    allocations++;
    return __libc_calloc(nmemb, size);
}

void *realloc(void *ptr, size_t size)
{
    allocations++;
    return __libc_realloc(ptr, size);
}
#endif
