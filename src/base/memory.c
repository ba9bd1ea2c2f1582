#include "base/memory.h"

#include "base/lock.h"

#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

/* Blocks of up to a slab have sizes that are powers of two; a larger one is a mapping of its own.
 */
enum { SIZE_CLASSES = 10, SLAB_BYTES = PAK_CACHE_LINE << (SIZE_CLASSES - 1) };

/* It lies just before the memory that is handed out. */
struct header {
    void *block;
    size_t bytes; /* 0 for a block from malloc */
};

static struct pak_lock lock;
static void *unused[SIZE_CLASSES]; /* each block begins with the address of the next */

static bool is_main_thread(void)
{
    static PAK_THREAD_LOCAL int tid;
    static PAK_THREAD_LOCAL bool is_main;
    if (tid == 0) {
        tid = pak_own_tid();
        is_main = tid == getpid();
    }
    return is_main;
}

static void *map(size_t bytes)
{
    void *const memory =
        mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return memory == MAP_FAILED ? NULL : memory;
}

static int class_of(size_t bytes)
{
    int size_class = 0;
    while ((size_t)PAK_CACHE_LINE << size_class < bytes)
        size_class++;
    return size_class;
}

static void push(int size_class, void *block)
{
    *(void **)block = unused[size_class];
    unused[size_class] = block;
}

/* The thread that held the lock does not exist in a child. */
static void forget_parents_blocks(void)
{
    memset(&lock, 0, sizeof lock);
    memset(unused, 0, sizeof unused);
}

static void watch_forks(void)
{
    pthread_atfork(NULL, NULL, forget_parents_blocks);
}

static void *take_block(size_t bytes)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_forks);
    int const size_class = class_of(bytes);
    pak_lock_acquire(&lock, PAK_FOREVER);
    char *const slab = unused[size_class] ? NULL : map(SLAB_BYTES);
    for (size_t at = 0; slab && at < SLAB_BYTES; at += (size_t)PAK_CACHE_LINE << size_class)
        push(size_class, slab + at);
    void *const block = unused[size_class];
    if (block)
        unused[size_class] = *(void **)block;
    pak_lock_release(&lock);
    return block ? memset(block, 0, bytes) : NULL;
}

static void *allocate(size_t size, size_t alignment)
{
    size_t const bytes = size + alignment;
    int const saved_errno = errno;
    bool const is_main = is_main_thread();
    char *const block = is_main              ? calloc(1, bytes)
                        : bytes > SLAB_BYTES ? map(bytes)
                                             : take_block(bytes);
    errno = saved_errno;
    if (!block)
        return NULL;
    void *const memory = block + alignment - (uintptr_t)block % alignment;
    ((struct header *)memory)[-1] = (struct header){block, is_main ? 0 : bytes};
    return memory;
}

void *pak_allocate_zeroed(size_t count, size_t size)
{
    return allocate(count * size, sizeof(struct header));
}

void *pak_allocate_lines(size_t size)
{
    return allocate(size, PAK_CACHE_LINE);
}

void pak_free(void *memory)
{
    if (!memory)
        return;
    struct header const header = ((struct header *)memory)[-1];
    int const saved_errno = errno;
    if (header.bytes == 0) {
        free(header.block);
    } else if (header.bytes > SLAB_BYTES) {
        munmap(header.block, header.bytes);
    } else {
        pak_lock_acquire(&lock, PAK_FOREVER);
        push(class_of(header.bytes), header.block);
        pak_lock_release(&lock);
    }
    errno = saved_errno;
}
