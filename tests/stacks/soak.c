/* soak COUNT LIBRARY LIBRARY LIBRARY: looks at and samples threads that allocate, load libraries,
 * throw, fork and sleep, until the busy ones have given COUNT stacks. Each library has a function
 * `work`. The first stays loaded, and the others take turns at one address. It prints its counts as
 * JSON, and aborts if a call fails or ends early. */
#include "base/compiler.h"
#include "observe/look.h"
#include "observe/sample_table.h"
#include "output/modes/sampler_thread.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/timerfd.h>
#include <sys/wait.h>
#include <unistd.h>

#define NAP PAK_MILLISECOND

static atomic_bool must_stop;
static char **libraries;
static _Atomic uint64_t allocations, loads, throws, forks, sleeps, reads;

static void require(bool holds, char const *what)
{
    if (!holds) {
        perror(what);
        abort();
    }
}

static void allocate(void)
{
    void *volatile blocks[64];
    errno = EDOM;
    for (size_t i = 0; i < PAK_COUNT_OF(blocks); i++)
        blocks[i] = malloc((size_t)1 << (i % 19));
    require(errno == EDOM, "errno");
    for (size_t i = 0; i < PAK_COUNT_OF(blocks); i++)
        free(blocks[i]);
    allocations += PAK_COUNT_OF(blocks);
}

static void call_work(char const *path, int depth)
{
    void *const library = dlopen(path, RTLD_NOW);
    int (*work)(int) = NULL;
    require(library && (*(void **)&work = dlsym(library, "work")), path);
    require(work(depth) == depth, "work");
    dlclose(library);
}

static void load(void)
{
    call_work(libraries[1 + loads++ % 2], 3);
}

static void throw(void)
{
    static int (*work)(int);
    if (!work)
        *(void **)&work = dlsym(dlopen(libraries[0], RTLD_NOW), "work");
    int const depth = (int)(throws++ % 20);
    require(work && work(depth) == depth, "throw");
}

/* A pending signal would cut this read short. */
static void read_much(void)
{
    static char buffer[1 << 20];
    int const fd = open("/dev/zero", O_RDONLY);
    require(read(fd, buffer, sizeof buffer) == sizeof buffer, "read");
    close(fd);
    reads++;
}

static void spawn(void)
{
    pid_t const child = fork();
    if (child == 0)
        _exit(7);
    int status = 0;
    require(child > 0 && waitpid(child, &status, 0) == child && WEXITSTATUS(status) == 7, "fork");
    forks++;
    pak_ns_sleep(20 * NAP);
}

static bool sleep_on_timer(void)
{
    uint64_t count = 0;
    int const fd = timerfd_create(CLOCK_MONOTONIC, 0);
    timerfd_settime(fd, 0, &(struct itimerspec){.it_value = pak_ns_to_timespec(NAP)}, NULL);
    bool const is_read = read(fd, &count, sizeof count) == sizeof count;
    close(fd);
    return is_read;
}

static bool sleep_in_epoll(void)
{
    int const fd = epoll_create1(0);
    bool const has_timed_out =
        epoll_wait(fd, &(struct epoll_event){0}, 1, NAP / PAK_MILLISECOND) == 0;
    close(fd);
    return has_timed_out;
}

static bool sleep_on_semaphore(void)
{
    sem_t semaphore;
    sem_init(&semaphore, 0, 0);
    struct timespec const until = pak_ns_to_timespec(pak_ns_wall() + NAP);
    return sem_timedwait(&semaphore, &until) < 0 && errno == ETIMEDOUT;
}

/* It computes before each call, so that its timer runs out around the call's start. */
static void compute_and_sleep(void)
{
    uint64_t const turn = sleeps++;
    pak_ns_t began = pak_ns_monotonic();
    for (pak_ns_t const until = began + (pak_ns_t)(turn % 301) * PAK_MICROSECOND; began < until;)
        began = pak_ns_monotonic();
    struct timespec const nap = pak_ns_to_timespec(NAP);
    bool const has_slept = turn % 7 == 0   ? nanosleep(&nap, NULL) == 0
                           : turn % 7 == 1 ? poll(NULL, 0, NAP / PAK_MILLISECOND) == 0
                           : turn % 7 == 2 ? ppoll(NULL, 0, &nap, NULL) == 0
                           : turn % 7 == 3 ? pselect(0, NULL, NULL, NULL, &nap, NULL) == 0
                           : turn % 7 == 4 ? sleep_on_timer()
                           : turn % 7 == 5 ? sleep_in_epoll()
                                           : sleep_on_semaphore();
    require(has_slept && pak_ns_monotonic() - began >= NAP - NAP / 100, "a sleep");
}

static void (*tasks[])(void) = {
    allocate,         load, throw, read_much, spawn, compute_and_sleep, compute_and_sleep,
    compute_and_sleep};

static void *repeat(void *task)
{
    while (!must_stop)
        (*(void (**)(void))task)();
    return NULL;
}

int main(int argc, char **argv)
{
    require(argc == 5, "usage");
    uint64_t const wanted = strtoull(argv[1], NULL, 10);
    libraries = argv + 2;
    pak_sampler_thread_acquire(PAK_MAX_SAMPLE_RATE, 0);
    pthread_t threads[PAK_COUNT_OF(tasks)];
    for (size_t i = 0; i < PAK_COUNT_OF(tasks); i++)
        require(pthread_create(&threads[i], NULL, repeat, &tasks[i]) == 0, "a thread");

    uint64_t taken[PAK_THREAD_STATE_COUNT] = {0};
    uint64_t whole[PAK_THREAD_STATE_COUNT] = {0};
    while (pak_sample_table_count() < wanted) {
        pak_look_take(&(struct pak_look_request){NULL, true, 10 * PAK_MILLISECOND, NULL, 0});
        struct pak_thread_stack stack;
        for (int position = 0; pak_look_read_thread(&position, &stack);) {
            bool const counts = stack.stack.depth > 0;
            taken[stack.state] += counts;
            whole[stack.state] += counts && stack.stack.is_whole;
        }
    }
    must_stop = true;
    for (size_t i = 0; i < PAK_COUNT_OF(tasks); i++)
        pthread_join(threads[i], NULL);
    pak_sampler_thread_release();

    printf("{\"samples\": %" PRIu64 ", \"busy\": %" PRIu64 ", \"busy_whole\": %" PRIu64
           ", \"asleep\": %" PRIu64 ", \"asleep_whole\": %" PRIu64 ", \"nodes\": %d",
           pak_sample_table_count(), taken[PAK_THREAD_BUSY], whole[PAK_THREAD_BUSY],
           taken[PAK_THREAD_ASLEEP], whole[PAK_THREAD_ASLEEP], pak_sample_table_size());
    printf(", \"allocations\": %" PRIu64 ", \"loads\": %" PRIu64 ", \"throws\": %" PRIu64
           ", \"forks\": %" PRIu64 ", \"sleeps\": %" PRIu64 ", \"reads\": %" PRIu64 "}\n",
           allocations, loads, throws, forks, sleeps, reads);
    return 0;
}
