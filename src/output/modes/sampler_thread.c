#include "output/modes/sampler_thread.h"

#include "base/log.h"
#include "base/signal_mask.h"
#include "observe/sampler.h"
#include "observe/task.h"
#include "output/files/looks.h"
#include "output/modes/own_threads.h"

#include <string.h>

/* Threads tend to start together, so the search is quicker after it has found one. */
#define SHORTEST_PAUSE (10 * PAK_MILLISECOND)
#define LONGEST_PAUSE (100 * PAK_MILLISECOND)

static struct {
    pthread_mutex_t lock;
    int users;
    int world_rank;
    bool exists;
    pthread_t thread;
    _Atomic uint32_t must_stop;
} sampler = {.lock = PTHREAD_MUTEX_INITIALIZER};

static void *serve(void *unused)
{
    pak_count_own_threads(1);
    for (pak_ns_t pause = SHORTEST_PAUSE; !pak_only_own_threads_are_left();) {
        pak_futex_wait(&sampler.must_stop, 0, pause);
        if (atomic_load(&sampler.must_stop))
            break;
        pause = pak_sampler_find_threads() ? SHORTEST_PAUSE : 2 * pause;
        pause = pause < LONGEST_PAUSE ? pause : LONGEST_PAUSE;
        pak_log_stack_lack(sampler.world_rank, pak_sampler_lack());
    }
    pak_sampler_stop(); /* here, where no signal of ours can be pending */
    pak_count_own_threads(-1);
    return unused;
}

static void forget_parents_thread(void)
{
    pthread_mutex_init(&sampler.lock, NULL);
    sampler.users = 0;
}

static void watch_forks(void)
{
    pthread_atfork(NULL, NULL, forget_parents_thread);
}

static void start(int hertz, int world_rank)
{
    sigset_t const own = pak_block_all_signals();
    pak_sampler_start(hertz);
    pak_restore_signals(&own);
    pak_log_stack_lack(world_rank, pak_sampler_lack());
    sampler.world_rank = world_rank;
    atomic_store(&sampler.must_stop, 0);
    int const error = pak_own_thread_start(&sampler.thread, PAK_SAMPLER_NAME, serve, NULL);
    sampler.exists = error == 0;
    if (error)
        pak_log(world_rank,
                "cannot start the sampler's thread: %s; threads that start from now on are "
                "not sampled; raise ulimit -u",
                strerror(error));
}

static void stop(void)
{
    atomic_store(&sampler.must_stop, 1);
    pak_futex_wake_all(&sampler.must_stop);
    if (sampler.exists) {
        pthread_join(sampler.thread, NULL);
        return;
    }
    sigset_t const own = pak_block_all_signals();
    pak_sampler_stop();
    pak_restore_signals(&own);
}

void pak_sampler_thread_acquire(int hertz, int world_rank)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_forks);
    pthread_mutex_lock(&sampler.lock);
    if (sampler.users++ == 0)
        start(hertz, world_rank);
    pthread_mutex_unlock(&sampler.lock);
}

void pak_sampler_thread_release(void)
{
    pthread_mutex_lock(&sampler.lock);
    if (sampler.users > 0 && --sampler.users == 0)
        stop();
    pthread_mutex_unlock(&sampler.lock);
}
