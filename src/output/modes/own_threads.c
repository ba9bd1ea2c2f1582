#include "output/modes/own_threads.h"

#include "base/signal_mask.h"
#include "output/files/launch.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static pthread_key_t starter_key;
static bool has_key;
static atomic_bool a_starter_has_ended;
static atomic_int own_threads;

static void note_end(void *unused)
{
    (void)unused;
    atomic_store(&a_starter_has_ended, true);
}

static void create_key(void)
{
    has_key = pthread_key_create(&starter_key, note_end) == 0;
}

int pak_own_thread_start(pthread_t *thread, char const *name, void *(*serve)(void *),
                         void *argument)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, create_key);
    if (has_key)
        pthread_setspecific(starter_key, &starter_key);
    sigset_t const own = pak_block_all_signals();
    int const error = pthread_create(thread, NULL, serve, argument);
    pak_restore_signals(&own);
    if (error == 0)
        pthread_setname_np(*thread, name);
    return error;
}

void pak_count_own_threads(int change)
{
    atomic_fetch_add(&own_threads, change);
}

/* An ended main thread stays in the count, as a zombie. */
bool pak_only_own_threads_are_left(void)
{
    if (!atomic_load(&a_starter_has_ended))
        return false;
    size_t length = 0;
    char *const status = pak_read_process_file(getpid(), "status", &length);
    char const *const threads = status ? strstr(status, "\nThreads:") : NULL;
    bool const are_alone =
        threads && strstr(status, "\nState:\tZ") &&
        strtol(threads + strlen("\nThreads:"), NULL, 10) <= atomic_load(&own_threads) + 1;
    free(status);
    return are_alone;
}
