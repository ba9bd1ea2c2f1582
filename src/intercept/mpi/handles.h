/* The table that leads from MPI's handles to what we know of them. Callers hold the tracer's lock.
 *
 * A handle may be in the table several times, since MPIs give one handle to all requests
 * that are complete at once. One that a call may free is taken out before that call, as
 * another thread can be given the same handle before it returns. */
#ifndef PAK_INTERCEPT_MPI_HANDLES_H
#define PAK_INTERCEPT_MPI_HANDLES_H

#include "base/memory.h"
#include "intercept/mpi/tracer.h"

enum { PAK_HANDLE_BUCKET_BITS = 12 };

struct pak_handle {
    uintptr_t key;
    enum pak_object_kind kind;
    struct pak_handle *next;
};

extern PAK_HIDDEN struct pak_handle *pak_handle_buckets[1 << PAK_HANDLE_BUCKET_BITS];

PAK_INLINE struct pak_handle **pak_handle_bucket(uintptr_t key)
{
    return &pak_handle_buckets[key * UINT64_C(0x9E3779B97F4A7C15) >> (64 - PAK_HANDLE_BUCKET_BITS)];
}

PAK_INLINE struct pak_handle **pak_handle_link(enum pak_object_kind kind, uintptr_t key)
{
    struct pak_handle **link = pak_handle_bucket(key);
    while (*link && ((*link)->key != key || (*link)->kind != kind))
        link = &(*link)->next;
    return link;
}

PAK_INLINE struct pak_handle *pak_handle_find(enum pak_object_kind kind, uintptr_t key)
{
    return *pak_handle_link(kind, key);
}

PAK_INLINE struct pak_handle *pak_handle_take(enum pak_object_kind kind, uintptr_t key)
{
    struct pak_handle **const link = pak_handle_link(kind, key);
    struct pak_handle *const handle = *link;
    if (handle)
        *link = handle->next;
    return handle;
}

PAK_INLINE void pak_handle_put(struct pak_handle *handle)
{
    struct pak_handle **const bucket = pak_handle_bucket(handle->key);
    handle->next = *bucket;
    *bucket = handle;
}

/* Takes out each handle, and passes it to `dispose`. */
void pak_handles_clear(void (*dispose)(struct pak_handle *handle, void *context), void *context);

/* Unused objects of one size, each of which begins with a struct pak_handle. They are kept so that
 * a call in steady state allocates nothing. Getting and putting back take the lock themselves. */
struct pak_handle_pool {
    struct pak_handle *first;
};

/* The object's contents are undefined. Returns NULL without memory. */
PAK_INLINE void *pak_handle_pool_get(struct pak_handle_pool *pool, size_t size)
{
    pak_tracer_lock();
    struct pak_handle *const handle = pool->first;
    if (handle)
        pool->first = handle->next;
    pak_tracer_unlock();
    return handle ? handle : pak_allocate_zeroed(1, size);
}

PAK_INLINE void pak_handle_pool_put_back(struct pak_handle_pool *pool, struct pak_handle *handle)
{
    pak_tracer_lock();
    handle->next = pool->first;
    pool->first = handle;
    pak_tracer_unlock();
}

void pak_handle_pool_free(struct pak_handle_pool *pool);

#endif
