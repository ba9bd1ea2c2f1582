/* The helper thread: busy and idle ranks, and short-lived threads. */
#include "scenario.h"

#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

static void steps_until_resumed(struct pak *pak)
{
    pak = new_local_pak();
    puts("stepping");
    fflush(stdout);
    while (access("resume", F_OK) != 0) {
        int step = start_timer(pak, "step");
        sleep_ms(2);
        CHECK_OK(pak_stop(pak, step));
    }
    pak_delete(pak);
}

/* The call of access shows up in strace's log. */
static void idle_in_get(struct pak *pak)
{
    pak = new_local_pak();
    int get = start_get(pak, "sst");
    CHECK(access("marker", F_OK) != 0);
    pause_for_test();
    CHECK_OK(pak_trace_stop(pak, get));
    pak_delete(pak);
}

static void idle_then_busy(struct pak *pak)
{
    pak = new_local_pak();
    pause_for_test();
    for (int i = 0; i < 60000; i++) {
        trace_region(pak, "step");
        sleep_ms(1);
    }
}

/* A model that takes its signals with sigwait needs every thread to have them blocked. */
static void waits_for_signal(struct pak *pak)
{
    pak = new_local_pak();
    sigset_t wanted;
    sigemptyset(&wanted);
    sigaddset(&wanted, SIGUSR1);
    CHECK_OK(pthread_sigmask(SIG_BLOCK, &wanted, NULL));
    CHECK_OK(kill(getpid(), SIGUSR1));
    sleep_ms(50);
    int received = 0;
    CHECK_OK(sigwait(&wanted, &received));
    pak_delete(pak);
}

static void *few_events(void *pak)
{
    time_calls(pak, "task", 5);
    return NULL;
}

static void run_threads(struct pak *pak, int count)
{
    enum { AT_ONCE = 4 };
    for (int done = 0; done < count; done += AT_ONCE) {
        pthread_t threads[AT_ONCE];
        for (int i = 0; i < AT_ONCE; i++)
            CHECK_OK(pthread_create(&threads[i], NULL, few_events, pak));
        for (int i = 0; i < AT_ONCE; i++)
            CHECK_OK(pthread_join(threads[i], NULL));
    }
}

/* ARGUMENT: threads in each half. Prints how many KiB the second half adds to the
 * address space, which unlike resident memory also shows leaked stacks and untouched rings. */
static void threads_come_and_go(struct pak *pak)
{
    pak = new_local_pak();
    run_threads(pak, int_argument(0));
    long before = status_kib("VmData");
    run_threads(pak, int_argument(0));
    printf("%ld\n", status_kib("VmData") - before);
    pak_delete(pak);
}

static void *outlive_main(void *pak)
{
    sleep_ms(50);
    trace_region(pak, "last");
    return NULL;
}

/* The process ends with its last thread, and the helper must not count as one. */
static void main_thread_exits(struct pak *pak)
{
    pak = new_local_pak();
    trace_region(pak, "first");
    pthread_t thread;
    CHECK_OK(pthread_create(&thread, NULL, outlive_main, pak));
    CHECK_OK(pthread_detach(thread));
    pthread_exit(NULL);
}

struct scenario const scenarios[] = {
    SCENARIO(steps_until_resumed, BARE),
    SCENARIO(idle_in_get, BARE),
    SCENARIO(idle_then_busy, BARE),
    SCENARIO(waits_for_signal, BARE),
    SCENARIO(threads_come_and_go, BARE),
    SCENARIO(main_thread_exits, BARE),
    {0},
};
