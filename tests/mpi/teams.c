/* Timers in OpenMP regions. The first argument names a scenario, and each further one a report. */
#include "pause.h"

#include <omp.h>
#include <pak.h>
#include <pthread.h>
#include <string.h>

static struct pak *pak;

static void work(char const *name, int milliseconds)
{
    pak_begin(pak, name);
    usleep((useconds_t)milliseconds * 1000);
    pak_end(pak, name);
}

/* Thread N of 4 works for 10 (N + 1) ms. */
static void uneven(void)
{
    pak_begin(pak, "step");
#pragma omp parallel num_threads(4)
    work("columns", 10 * (omp_get_thread_num() + 1));
    pak_end(pak, "step");
}

static void killed(void)
{
    uneven();
    pause_for_test();
}

/* The primary is two timers deep before a worker starts, on a path that it first ran alone. */
static void primary_ahead(void)
{
    pak_begin(pak, "step");
    pak_begin(pak, "columns");
    work("levels", 0);
    pak_end(pak, "columns");
#pragma omp parallel num_threads(3)
    {
        int const is_primary = omp_get_thread_num() == 0;
        if (is_primary) {
            pak_begin(pak, "columns");
            pak_begin(pak, "levels");
        }
#pragma omp barrier
        if (!is_primary) {
            work("columns", 0);
            work("other", 0);
        }
#pragma omp barrier
        if (is_primary) {
            pak_end(pak, "levels");
            pak_end(pak, "columns");
        }
    }
    pak_end(pak, "step");
}

static void loop_within(char const *parent, int calls)
{
    if (parent)
        pak_begin(pak, parent);
#pragma omp parallel num_threads(3)
    for (int i = 0; i < calls; i++)
        work("columns", 0);
    if (parent)
        pak_end(pak, parent);
}

static void several_parents(void)
{
    for (int i = 0; i < 20; i++) {
        loop_within("step1", 1);
        pak_begin(pak, "outer");
        loop_within("step2", 2);
        loop_within(NULL, 3);
        pak_end(pak, "outer");
        loop_within(NULL, 4);
    }
}

static void only_workers(void)
{
    pak_begin(pak, "step");
#pragma omp parallel num_threads(3)
    if (omp_get_thread_num() > 0) {
        work("step", 10);
        pak_add_time(pak, "kernel", 1);
    }
    pak_end(pak, "step");
}

static void inner_team(void)
{
#pragma omp parallel num_threads(2)
    work("columns", 0);
}

/* Of the outer team, thread 0 and 1 each time the inner one, and thread 2 does not. */
static void nest(int active_levels)
{
    static char const *const names[] = {"north", "south", NULL};
    omp_set_max_active_levels(active_levels);
    pak_begin(pak, "step");
    for (int i = 0; i < 5; i++) {
#pragma omp parallel num_threads(3)
        {
            char const *const name = names[omp_get_thread_num()];
            if (name)
                pak_begin(pak, name);
            inner_team();
            if (name)
                pak_end(pak, name);
        }
    }
    pak_end(pak, "step");
}

static void nested(void)
{
    nest(2);
}

static void nested_inactive(void)
{
    nest(1);
}

int llvm_thread_count(void *location) __asm__("__kmpc_global_num_threads") __attribute__((weak));

/* LLVM's runtime would adopt this thread if pak asked it the wrong question. */
static void *write_output(void *unused)
{
    int const before = llvm_thread_count ? llvm_thread_count(NULL) : 0;
    work("output", 0);
    if (llvm_thread_count && llvm_thread_count(NULL) != before)
        abort();
    return unused;
}

static void beside(void *(*body)(void *))
{
    pthread_t thread;
    pthread_create(&thread, NULL, body, NULL);
    pthread_join(thread, NULL);
}

static void independent_thread(void)
{
    pak_begin(pak, "step");
    beside(write_output);
#pragma omp parallel num_threads(2)
    {
        work("columns", 0);
#pragma omp master
        beside(write_output);
    }
    pak_end(pak, "step");
}

static void *compress_in_team(void *unused)
{
    pak_begin(pak, "output");
#pragma omp parallel num_threads(3)
    {
#pragma omp master
        work("header", 0);
#pragma omp barrier
        work("compress", 0);
    }
    pak_end(pak, "output");
    return unused;
}

static void team_of_another_thread(void)
{
    pak_begin(pak, "step");
    beside(compress_in_team);
    pak_end(pak, "step");
}

static void teams_of_two_threads(void)
{
    loop_within("step", 1);
    team_of_another_thread();
}

#define SCENARIO(function)                                                                         \
    {                                                                                              \
#function, function                                                                        \
    }

static struct {
    char const *name;
    void (*run)(void);
} const scenarios[] = {
    SCENARIO(uneven),
    SCENARIO(killed),
    SCENARIO(primary_ahead),
    SCENARIO(several_parents),
    SCENARIO(only_workers),
    SCENARIO(nested),
    SCENARIO(nested_inactive),
    SCENARIO(independent_thread),
    SCENARIO(team_of_another_thread),
    SCENARIO(teams_of_two_threads),
};

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    pak = pak_new(MPI_COMM_WORLD, 0);
    for (size_t i = 0; i < sizeof scenarios / sizeof *scenarios; i++)
        if (strcmp(argv[1], scenarios[i].name) == 0)
            scenarios[i].run();
    for (int i = 2; i < argc; i++)
        pak_report_with(pak, stdout, argv[i]);
    pak_delete(pak);
    MPI_Finalize();
    return 0;
}
