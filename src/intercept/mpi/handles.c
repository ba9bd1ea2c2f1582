#include "intercept/mpi/handles.h"

struct pak_handle *pak_handle_buckets[1 << PAK_HANDLE_BUCKET_BITS];

void pak_handles_clear(void (*dispose)(struct pak_handle *handle, void *context), void *context)
{
    for (size_t i = 0; i < PAK_COUNT_OF(pak_handle_buckets); i++) {
        while (pak_handle_buckets[i]) {
            struct pak_handle *const handle = pak_handle_buckets[i];
            pak_handle_buckets[i] = handle->next;
            dispose(handle, context);
        }
    }
}

void pak_handle_pool_free(struct pak_handle_pool *pool)
{
    while (pool->first) {
        struct pak_handle *const handle = pool->first;
        pool->first = handle->next;
        pak_free(handle);
    }
}
