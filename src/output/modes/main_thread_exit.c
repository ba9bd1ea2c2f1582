#include "output/modes/main_thread_exit.h"

#include "output/files/launch.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static pthread_key_t starter_key;
static bool has_key;
static atomic_bool a_starter_has_ended;
static atomic_int helpers;

static void note_end(void *unused)
{
    (void)unused;
    atomic_store(&a_starter_has_ended, true);
}

static void create_key(void)
{
    has_key = pthread_key_create(&starter_key, note_end) == 0;
}

void pak_watch_for_exit_of_caller(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, create_key);
    if (has_key)
        pthread_setspecific(starter_key, &starter_key);
}

void pak_count_helper_threads(int change)
{
    atomic_fetch_add(&helpers, change);
}

/* An ended main thread stays in the count, as a zombie. */
bool pak_only_helpers_are_left(void)
{
    if (!atomic_load(&a_starter_has_ended))
        return false;
    size_t length = 0;
    char *const status = pak_read_process_file(getpid(), "status", &length);
    char const *const threads = status ? strstr(status, "\nThreads:") : NULL;
    bool const are_alone =
        threads && strstr(status, "\nState:\tZ") &&
        strtol(threads + strlen("\nThreads:"), NULL, 10) <= atomic_load(&helpers) + 1;
    free(status);
    return are_alone;
}
