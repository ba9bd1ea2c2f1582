/* pak_query, pak_reset, pak_add_time, pak_pause and pak_resume. */
#include "scenario.h"

#include <errno.h>
#include <fenv.h>
#include <math.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <time.h>

static struct pak_timer_info query(struct pak *pak, char const *name)
{
    struct pak_timer_info info;
    CHECK_OK(pak_query(pak, name, &info));
    return info;
}

static void work(struct pak *pak, char const *name, int milliseconds)
{
    CHECK_OK(pak_begin(pak, name));
    sleep_ms(milliseconds);
    CHECK_OK(pak_end(pak, name));
}

static void *add_on_thread(void *pak)
{
    CHECK_OK(pak_add_time(pak, "kernel", 4));
    return NULL;
}

static void added(struct pak *pak)
{
    CHECK_OK(pak_add_time(pak, "kernel", 0.25 * (world_rank + 1)));
    CHECK_OK(pak_begin(pak, "step"));
    CHECK_OK(pak_add_time(pak, "kernel", 1.5));
    CHECK_OK(pak_add_time(pak, "kernel", 2.5));
    CHECK_OK(pak_end(pak, "step"));
    pak_step(pak, NULL);
    pthread_t thread;
    CHECK_OK(pthread_create(&thread, NULL, add_on_thread, pak));
    CHECK_OK(pthread_join(thread, NULL));
    pak_step(pak, NULL);

    struct pak_timer_info const kernel = query(pak, "kernel");
    CHECK(kernel.calls == 4 && kernel.threads == 2 && !kernel.running);
    CHECK(kernel.inclusive == 8 + kernel.shortest && kernel.exclusive == kernel.inclusive);
    CHECK(kernel.shortest == 0.25 * (world_rank + 1) && kernel.longest == 4);
    CHECK(query(pak, "step").inclusive == query(pak, "step").exclusive);
    CHECK_OK(pak_report(pak, stdout));
}

static void added_then_started(struct pak *pak)
{
    CHECK_OK(pak_add_time(pak, "output", 1));
    work(pak, "output", 0);
}

static void queried(struct pak *pak)
{
    CHECK_OK(pak_begin(pak, "solve"));
    work(pak, "solve", 10);
    struct pak_timer_info const running = query(pak, "solve");
    CHECK(running.calls == 2 && running.running == 1 && running.threads == 1);
    CHECK(running.shortest >= 0.01 && running.shortest == running.longest);
    CHECK(running.inclusive > running.longest);
    CHECK_OK(pak_end(pak, "solve"));
    struct pak_timer_info const done = query(pak, "solve");
    CHECK(!done.running && done.inclusive == done.longest);
    CHECK(fabs(done.inclusive - done.exclusive) < 1e-8);

    pak_register(pak, "unused");
    CHECK_EQUAL(query(pak, "unused").calls, 0);
    feclearexcept(FE_ALL_EXCEPT);
    errno = EDOM;
    query(pak, "solve");
    CHECK_OK(pak_add_time(pak, "kernel", 0.1));
    CHECK_OK(pak_reset(pak));
    CHECK(errno == EDOM && !fetestexcept(FE_ALL_EXCEPT));
}

static void misused(struct pak *pak)
{
    struct pak_timer_info info = {.calls = 1};
    CHECK_OK(pak_query(NULL, "x", &info));
    CHECK_EQUAL(info.calls, 0);
    CHECK_OK(pak_add_time(NULL, "x", 1) | pak_reset(NULL) | pak_pause(NULL) | pak_resume(NULL));
    info.calls = 1;
    CHECK_EQUAL(pak_query(pak, "typo", &info), PAK_NOT_RECORDED);
    CHECK_EQUAL(info.calls, 0);
    CHECK_EQUAL(pak_query(pak, NULL, &info), PAK_NOT_RECORDED);
    CHECK_EQUAL(pak_query(pak, "x", NULL), PAK_ERR_ARGUMENT);
    double const impossible[] = {-1, NAN, INFINITY, 1e300};
    for (size_t i = 0; i < sizeof impossible / sizeof *impossible; i++)
        CHECK_EQUAL(pak_add_time(pak, "x", impossible[i]), PAK_ERR_ARGUMENT);
    for (int i = 0; i < 10; i++)
        CHECK_OK(pak_add_time(pak, "ages", 4e9));
    CHECK(query(pak, "ages").inclusive > 1e9);
    CHECK_OK(pak_resume(pak));
    CHECK_OK(pak_report(pak, stdout));
}

static void reset(struct pak *pak)
{
    CHECK_OK(pak_begin(pak, "run"));
    work(pak, "setup", 0);
    work(pak, "step", 0);
    CHECK_OK(pak_add_time(pak, "step", 100));
    sleep_ms(50);
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Bcast(&(int){0}, 1, MPI_INT, 0, MPI_COMM_WORLD);
    CHECK_OK(pak_reset(pak));
    struct pak_timer_info const step = query(pak, "step");
    CHECK(step.calls == 0 && step.inclusive == 0 && step.longest == 0 && step.threads == 0);
    work(pak, "step", 5);
    work(pak, "step", 10);
    MPI_Barrier(MPI_COMM_WORLD);
    CHECK_OK(pak_end(pak, "run"));
    CHECK_OK(pak_report(pak, stdout));
}

static void paused(struct pak *pak)
{
    CHECK_OK(pak_begin(pak, "run"));
    work(pak, "step", 1);
    CHECK_OK(pak_begin(pak, "into"));
    CHECK_OK(pak_pause(pak));
    CHECK_OK(pak_end(pak, "into"));
    double const before = query(pak, "run").inclusive;
    work(pak, "step", 100);
    if (world_rank == 1)
        sleep_ms(100);
    MPI_Barrier(MPI_COMM_WORLD);
    CHECK_OK(pak_add_time(pak, "step", 100));
    CHECK_OK(pak_pause(pak));
    CHECK(fabs(query(pak, "run").inclusive - before) <= 1e-3 * before);
    CHECK_OK(pak_begin(pak, "out_of"));
    CHECK_OK(pak_resume(pak));
    work(pak, "step", 1);
    CHECK_OK(pak_end(pak, "out_of"));
    work(pak, "step", 1);
    CHECK_OK(pak_end(pak, "run"));
    CHECK_OK(pak_report(pak, stdout));
}

/* After some good steps each of two ranks waits for the other, in a "get" or in "mpi". The second
 * argument says whether the timers are paused from the third step on. */
static void deadlock(struct pak *pak)
{
    char const *const own = world_rank == 0 ? "sea" : "air";
    char const *const other = world_rank == 0 ? "air" : "sea";
    int const has_fields = strcmp(argument(0), "get") == 0;
    pak_set_component(pak, own, 0, 1);
    pak_begin(pak, "run");
    for (int step = 0; step <= 5; step++) {
        if (step == 2 && int_argument(1))
            pak_pause(pak);
        pak_begin(pak, "couple");
        if (step < 5 && has_fields)
            trace_put(pak, own, own);
        if (step < 5)
            MPI_Send(NULL, 0, MPI_INT, 1 - world_rank, 0, MPI_COMM_WORLD);
        int const get = has_fields ? pak_trace_start_ex(pak, other, own, "", PAK_EVENT_TYPE_GET, -1,
                                                        NULL, -1, PAK_TRACE_LEVEL_COARSE)
                                   : PAK_NOT_RECORDED;
        MPI_Recv(NULL, 0, MPI_INT, 1 - world_rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        pak_trace_stop(pak, get);
        pak_end(pak, "couple");
    }
}

enum { RACERS = 3, RACING_CALLS = 20000 };
static atomic_int racers_done;

static void *race(void *pak)
{
    for (int i = 0; i < RACING_CALLS; i++) {
        CHECK_OK(pak_begin(pak, "outer"));
        CHECK_OK(pak_begin(pak, numbered("inner", i % 50)));
        CHECK_OK(pak_add_time(pak, "kernel", 1e-9));
        CHECK_OK(pak_end(pak, numbered("inner", i % 50)));
        CHECK_OK(pak_end(pak, "outer"));
    }
    racers_done++;
    return NULL;
}

static void controlled_meanwhile(struct pak *pak)
{
    pthread_t threads[RACERS];
    double const began = MPI_Wtime();
    pak_register(pak, "outer");
    for (int i = 0; i < RACERS; i++)
        CHECK_OK(pthread_create(&threads[i], NULL, race, pak));
    do {
        CHECK_OK(pak_pause(pak));
        CHECK_OK(pak_reset(pak));
        CHECK_OK(pak_resume(pak));
        struct pak_timer_info const outer = query(pak, "outer");
        CHECK(outer.exclusive <= outer.inclusive && outer.shortest <= outer.longest);
        CHECK(outer.inclusive <= RACERS * (MPI_Wtime() - began));
    } while (racers_done < RACERS);
    for (int i = 0; i < RACERS; i++)
        CHECK_OK(pthread_join(threads[i], NULL));
    CHECK_OK(pak_reset(pak));
    CHECK_EQUAL(query(pak, "outer").calls, 0);
}

/* Prints the seconds that the calls took, in which the processor was this thread's. */
static void only_overhead(struct pak *pak)
{
    struct timespec before;
    struct timespec after;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &before);
    for (int i = int_argument(0); i > 0; i--) {
        pak_begin(pak, "empty");
        pak_end(pak, "empty");
    }
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &after);
    printf("%f\n", (double)(after.tv_sec - before.tv_sec) +
                       1e-9 * (double)(after.tv_nsec - before.tv_nsec));
    CHECK_OK(pak_report_with(pak, stdout, "json"));
}

static void threads_on_first_rank(struct pak *pak)
{
    work(pak, "step", 0);
    CHECK_OK(pak_report_with(pak, stdout, world_rank == 0 ? "json,threads" : "json"));
}

struct scenario const scenarios[] = {
    SCENARIO(added, WITH_PAK),
    SCENARIO(added_then_started, WITH_PAK),
    SCENARIO(queried, WITH_PAK),
    SCENARIO(misused, WITH_PAK),
    SCENARIO(reset, WITH_PAK),
    SCENARIO(paused, WITH_PAK),
    SCENARIO(deadlock, WITH_PAK),
    SCENARIO(controlled_meanwhile, WITH_PAK),
    SCENARIO(only_overhead, WITH_PAK),
    SCENARIO(threads_on_first_rank, WITH_PAK),
    {0},
};
