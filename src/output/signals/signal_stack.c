#include "output/signals/signal_stack.h"

#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <sys/mman.h>
#include <unistd.h>

/* We need little, but the model's own fault handler runs here too. Its lowest page is a guard. */
enum { STACK_BYTES = 256 * 1024 };

static pthread_key_t owner_key;
static bool has_key;

static void release(void *memory)
{
    stack_t current;
    if (sigaltstack(NULL, &current) != 0)
        return;
    /* Disabling fails while the thread runs on it, as when it ends inside a handler. */
    if (current.ss_sp != memory || sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL) == 0)
        munmap(memory, STACK_BYTES);
}

static void create_key(void)
{
    has_key = pthread_key_create(&owner_key, release) == 0;
}

void pak_signal_stack_provide(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, create_key);
    stack_t current;
    if (!has_key || pthread_getspecific(owner_key) || sigaltstack(NULL, &current) != 0 ||
        !(current.ss_flags & SS_DISABLE))
        return;

    void *const memory = mmap(NULL, STACK_BYTES, PROT_READ | PROT_WRITE,
                              MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
    if (memory == MAP_FAILED)
        return;
    mprotect(memory, (size_t)sysconf(_SC_PAGESIZE), PROT_NONE);
    if (pthread_setspecific(owner_key, memory) != 0)
        munmap(memory, STACK_BYTES);
    else
        sigaltstack(&(stack_t){.ss_sp = memory, .ss_size = STACK_BYTES}, NULL);
}
