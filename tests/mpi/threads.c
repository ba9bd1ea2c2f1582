/* Threads and forked children. */
#include "scenario.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MAX_THREADS = 64 };

static pthread_t threads[MAX_THREADS];
static pthread_barrier_t all_started;
static atomic_int threads_done;

static void *time_shared(void *pak)
{
    pthread_barrier_wait(&all_started);
    time_calls(pak, "shared", int_argument(1));
    threads_done++;
    return NULL;
}

static void start_threads(struct pak *pak)
{
    CHECK(int_argument(0) <= MAX_THREADS);
    CHECK_OK(pthread_barrier_init(&all_started, NULL, int_argument(0)));
    for (int i = 0; i < int_argument(0); i++)
        CHECK_OK(pthread_create(&threads[i], NULL, time_shared, pak));
}

static void join_threads(void)
{
    for (int i = 0; i < int_argument(0); i++)
        CHECK_OK(pthread_join(threads[i], NULL));
}

/* ARGUMENTS: threads, and calls on each. */
static void one_timer(struct pak *pak)
{
    start_threads(pak);
    join_threads();
    CHECK_OK(pak_report(pak, NULL));
}

/* ARGUMENTS: as above. For one rank only, as the number of reports varies. */
static void flushed_meanwhile(struct pak *pak)
{
    start_threads(pak);
    pak_set_component(pak, "atm", 0, 1);
    while (threads_done < int_argument(0)) {
        CHECK_OK(pak_flush_trace(pak));
        CHECK_OK(pak_report(pak, NULL));
    }
    join_threads();
    CHECK_OK(pak_report(pak, NULL));
}

static int main_thread_handle;

static void *stop_foreign(void *pak)
{
    CHECK_EQUAL(pak_trace_stop(pak, main_thread_handle), PAK_ERR_HANDLE);
    CHECK_EQUAL(pak_stop(pak, pak_register(pak, "timer")), PAK_ERR_NOT_RUNNING);
    CHECK(start_region(pak, "abandoned") >= 0);
    return NULL;
}

static void stopped_by_another(struct pak *pak)
{
    int timer = start_timer(pak, "timer");
    main_thread_handle = start_region(pak, "event");
    CHECK_OK(pthread_create(&threads[0], NULL, stop_foreign, pak));
    CHECK_OK(pthread_join(threads[0], NULL));
    CHECK_OK(pak_trace_stop(pak, main_thread_handle));
    CHECK_OK(pak_stop(pak, timer));
}

static void act_as_child(struct pak *pak, int inherited_handle)
{
    pak_set_component(pak, "child", 0, 1);
    CHECK_EQUAL(start_region(pak, "child"), PAK_NOT_RECORDED);
    CHECK_OK(pak_trace_stop(pak, inherited_handle));
    CHECK_OK(pak_flush_trace(pak));
    CHECK_OK(pak_report(pak, NULL));
    if (int_argument(0))
        pak_delete(pak);
    exit(EXIT_SUCCESS);
}

/* ARGUMENT: whether the child deletes the pak before it exits. */
static void forked(struct pak *pak)
{
    pak = pak_new(MPI_COMM_NULL, 0);
    trace_regions(pak, "before", 3);
    int spanning = start_region(pak, "spanning");
    sleep_ms(100); /* a sanitizer holds locks while the helper starts, and forks them held */
    pid_t child = fork();
    if (child == 0)
        act_as_child(pak, spanning);
    int status = -1;
    CHECK_EQUAL(waitpid(child, &status, 0), child);
    CHECK_OK(status);
    pause_for_test();
    CHECK_OK(pak_trace_stop(pak, spanning));
    pak_delete(pak);
}

static pthread_barrier_t measured;

static long address_space_in_kib(void)
{
    char pages[32] = "";
    int const fd = open("/proc/self/statm", O_RDONLY);
    CHECK(fd >= 0 && read(fd, pages, sizeof pages - 1) > 0);
    CHECK_OK(close(fd));
    return strtol(pages, NULL, 10) * (sysconf(_SC_PAGESIZE) / 1024);
}

static void *record_once_measured(void *pak)
{
    pthread_barrier_wait(&measured);
    for (int i = 0; i < 100; i++) {
        char name[32];
        snprintf(name, sizeof name, "column %d", i);
        time_calls(pak, name, 2);
    }
    pthread_barrier_wait(&measured);
    pthread_barrier_wait(&measured);
    return NULL;
}

/* ARGUMENT: threads. Prints by how many KiB their recording enlarges the address space. */
static void address_space(struct pak *pak)
{
    CHECK_OK(pthread_barrier_init(&measured, NULL, int_argument(0) + 1));
    for (int i = 0; i < int_argument(0); i++)
        CHECK_OK(pthread_create(&threads[i], NULL, record_once_measured, pak));
    long const before = address_space_in_kib();
    pthread_barrier_wait(&measured);
    pthread_barrier_wait(&measured);
    printf("%ld\n", address_space_in_kib() - before);
    pthread_barrier_wait(&measured);
    for (int i = 0; i < int_argument(0); i++)
        CHECK_OK(pthread_join(threads[i], NULL));
}

struct scenario const scenarios[] = {
    SCENARIO(one_timer, WITH_PAK),          SCENARIO(flushed_meanwhile, WITH_PAK),
    SCENARIO(stopped_by_another, WITH_PAK), SCENARIO(forked, BARE),
    SCENARIO(address_space, WITH_PAK),      {0},
};
