#include "observe/own_memory.h"

#include "base/lock.h"

#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The calling thread names the process, whose main thread may have ended. */
size_t pak_read_memory(uintptr_t address, void *to, size_t bytes)
{
    uintptr_t const local[] = {(uintptr_t)to, bytes}; /* each is a struct iovec */
    uintptr_t const remote[] = {address, bytes};
    long const count = syscall(SYS_process_vm_readv, pak_own_tid(), local, 1L, remote, 1L, 0L);
    return count < 0 ? 0 : (size_t)count;
}

void pak_memory_cache_clear(struct pak_memory_cache *cache)
{
    memset(cache->addresses, 0, sizeof cache->addresses);
}

bool pak_memory_cache_read(struct pak_memory_cache *cache, uintptr_t address, void *to,
                           size_t bytes)
{
    for (size_t done = 0, length = 0; done < bytes; done += length) {
        size_t const within = (address + done) % PAK_MEMORY_BLOCK_BYTES;
        uintptr_t const block = address + done - within;
        size_t const i = block / PAK_MEMORY_BLOCK_BYTES % PAK_MEMORY_BLOCKS;
        if (cache->addresses[i] != block || block == 0) {
            cache->addresses[i] = 0;
            if (pak_read_memory(block, cache->blocks[i], PAK_MEMORY_BLOCK_BYTES) <
                PAK_MEMORY_BLOCK_BYTES)
                return false;
            cache->addresses[i] = block;
        }
        length = PAK_MEMORY_BLOCK_BYTES - within;
        length = length < bytes - done ? length : bytes - done;
        memcpy((char *)to + done, cache->blocks[i] + within, length);
    }
    return true;
}
