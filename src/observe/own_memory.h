/* Reads this process's memory through the kernel, so that a bad address is an error and no fault.
 * A stack may be corrupt, and a library may be unloaded while we read it. Async-signal-safe. */
#ifndef PAK_OBSERVE_OWN_MEMORY_H
#define PAK_OBSERVE_OWN_MEMORY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Returns how many bytes it could read. */
size_t pak_read_memory(uintptr_t address, void *to, size_t bytes);

enum { PAK_MEMORY_BLOCK_BYTES = 1024, PAK_MEMORY_BLOCKS = 16 };

/* Saves system calls for many small reads within a moment. */
struct pak_memory_cache {
    uintptr_t addresses[PAK_MEMORY_BLOCKS]; /* 0 for an empty block */
    char blocks[PAK_MEMORY_BLOCKS][PAK_MEMORY_BLOCK_BYTES];
};

void pak_memory_cache_clear(struct pak_memory_cache *cache);
bool pak_memory_cache_read(struct pak_memory_cache *cache, uintptr_t address, void *to,
                           size_t bytes);

#endif
