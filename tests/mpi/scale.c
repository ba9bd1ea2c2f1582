/* Programs whose messages, file operations and heap tests/counting.py counts. */
#include "scenario.h"
#include "watch.h"

#include <unistd.h>

enum { TIMERS = 100, TIMERS_PER_PARENT = 10 };

/* The call of access marks the place in strace's log. */
static void begin_phase(char const *name)
{
    char marker[64];
    snprintf(marker, sizeof marker, "@%s", name);
    CHECK(access(marker, F_OK) != 0);
    fprintf(mpi_log, "@%s 0 0\n", name);
    heap_peak = heap_in_use;
    is_heap_watched = true;
}

static void end_phase(void)
{
    is_heap_watched = false;
    fprintf(mpi_log, "heap 0 %ld\n", heap_peak);
}

#define PHASE(name, statement)                                                                     \
    do {                                                                                           \
        begin_phase(name);                                                                         \
        statement;                                                                                 \
        end_phase();                                                                               \
    } while (0)

static void open_log(void)
{
    mpi_log = fopen(numbered("messages.", world_rank), "w");
    CHECK(mpi_log);
}

static void close_log(void)
{
    CHECK_OK(fclose(mpi_log));
    mpi_log = NULL;
}

static void run_timers(struct pak *pak)
{
    for (int first = 0; first < TIMERS; first += TIMERS_PER_PARENT) {
        int const parent = start_timer(pak, numbered("timer_", first));
        for (int i = 1; i < TIMERS_PER_PARENT; i++)
            time_calls(pak, numbered("timer_", first + i), 1);
        CHECK_OK(pak_stop(pak, parent));
    }
}

/* The ocean begins at an odd rank, so that a stride picks other writers once it is named. */
static void name_component(struct pak *pak)
{
    int const atmosphere = (world_size - 1) / 2 | 1;
    if (world_rank < atmosphere)
        pak_set_component(pak, "atmosphere", world_rank, atmosphere);
    else
        pak_set_component(pak, "ocean", world_rank - atmosphere, world_size - atmosphere);
}

static void coupled(struct pak *pak)
{
    open_log();
    PHASE("new", CHECK(pak = pak_new(MPI_COMM_WORLD, 0)));
    PHASE("set_component", name_component(pak));
    PHASE("work", run_timers(pak));
    PHASE("report", CHECK_OK(pak_report(pak, NULL)));
    PHASE("delete", pak_delete(pak));
    close_log();
}

static void work_for(struct pak *pak, int milliseconds)
{
    enum { PAUSE_MS = 10 };
    double const end = MPI_Wtime() + milliseconds / 1000.0;
    while (MPI_Wtime() < end) {
        trace_put(pak, "sst", NULL);
        sleep_ms(PAUSE_MS);
    }
}

/* ARGUMENT: the milliseconds of work, and then of standing still. */
static void busy_then_idle(struct pak *pak)
{
    open_log();
    pak_set_component(pak, "ocean", world_rank, world_size);
    run_timers(pak);
    PHASE("busy", work_for(pak, int_argument(0)));
    PHASE("idle", sleep_ms(int_argument(0)));
    begin_phase("end");
    is_heap_watched = false;
    close_log();
}

static void pak_for_each_rank(struct pak *pak)
{
    open_log();
    PHASE("new", CHECK(pak = pak_new(MPI_COMM_SELF, 0)));
    PHASE("delete", pak_delete(pak));
    close_log();
}

static void no_pak(struct pak *pak)
{
    (void)pak;
}

/* ARGUMENT: how many. It needs no MPI. */
static void paks_in_a_row(struct pak *pak)
{
    open_log();
    for (int i = 1; i < int_argument(0); i++)
        pak_delete(new_local_pak());
    PHASE("new", pak = new_local_pak());
    PHASE("delete", pak_delete(pak));
    close_log();
}

/* ARGUMENTS: how many parents, and children of each. No two ranks have a call path in common. */
static void names_of_its_own(struct pak *pak)
{
    for (int parent = 0; parent < int_argument(0); parent++) {
        int const timer = start_timer(pak, numbered("p", world_rank * int_argument(0) + parent));
        for (int child = 0; child < int_argument(1); child++)
            time_calls(pak, numbered("c", child), 1);
        CHECK_OK(pak_stop(pak, timer));
    }
    CHECK_OK(pak_report_with(pak, NULL, "csv"));
}

struct scenario const scenarios[] = {
    SCENARIO(coupled, WITH_MPI),
    SCENARIO(busy_then_idle, WITH_PAK),
    SCENARIO(pak_for_each_rank, WITH_MPI),
    SCENARIO(no_pak, WITH_MPI),
    SCENARIO(paks_in_a_row, BARE),
    SCENARIO(names_of_its_own, WITH_PAK),
    {0},
};
