/* The ways in which programs create, share and end paks. */
#include "scenario.h"

#include <stdlib.h>
#include <unistd.h>

static struct pak *new_with_steps(MPI_Comm comm)
{
    struct pak *pak = pak_new(comm, 0);
    CHECK(pak);
    time_calls(pak, "step", 3);
    return pak;
}

static void without_mpi(struct pak *pak)
{
    pak = new_with_steps(MPI_COMM_WORLD);
    CHECK_OK(pak_trace_record(pak, "sst", NULL, NULL, PAK_EVENT_TYPE_GET, 1.0, 1.5));
    CHECK_OK(pak_report(pak, NULL));
    pak_delete(pak);
}

static void null_communicator(struct pak *pak)
{
    pak = new_with_steps(MPI_COMM_NULL);
    CHECK_OK(pak_report(pak, NULL));
    pak_delete(pak);
}

static void created_after_finalize(struct pak *pak)
{
    init_mpi();
    MPI_Finalize();
    without_mpi(pak);
}

static void never_finalized(struct pak *pak)
{
    init_mpi();
    pak = new_with_steps(MPI_COMM_WORLD);
    pak_delete(pak);
    /* The launcher may kill the other ranks as soon as one has left. */
    MPI_Barrier(MPI_COMM_WORLD);
}

static void used_after_finalize(struct pak *pak)
{
    init_mpi();
    pak = new_with_steps(MPI_COMM_WORLD);
    double now = MPI_Wtime();
    MPI_Finalize();
    time_calls(pak, numbered("own", world_rank), 1);
    CHECK_OK(pak_trace_record(pak, "sst", NULL, NULL, PAK_EVENT_TYPE_GET, now, now));
    CHECK_OK(pak_flush_trace(pak));
    FILE *out = fopen(numbered("report", world_rank), "w");
    CHECK(out);
    CHECK_OK(pak_report(pak, out));
    CHECK_OK(fclose(out));
    pak_delete(pak);
}

/* ARGUMENT: the exit status. */
static void exit_without_delete(struct pak *pak)
{
    init_mpi();
    pak = new_with_steps(MPI_COMM_WORLD);
    CHECK(start_region(pak, "unfinished") >= 0);
    if (int_argument(0) == 0)
        MPI_Finalize();
    exit(int_argument(0));
}

static struct pak *pak_of_exit_handler;

static void delete_at_exit(void)
{
    time_calls(pak_of_exit_handler, "cleanup", 1);
    pak_delete(pak_of_exit_handler);
}

/* The handler is older than the pak, so it runs after any that the library registers. */
static void deleted_by_exit_handler(struct pak *unused)
{
    (void)unused;
    CHECK_OK(atexit(delete_at_exit));
    pak_of_exit_handler = new_with_steps(MPI_COMM_WORLD);
}

static void open_at_delete(struct pak *pak)
{
    CHECK(start_region(pak, "outer") >= 0);
    trace_region(pak, "done");
    start_timer(pak, "inner");
}

/* ARGUMENT: how many events finish before the pause. */
static void paused_in_get(struct pak *pak)
{
    pak_set_component(pak, "atm", world_rank, world_size);
    int loop = start_timer(pak, "loop");
    trace_regions(pak, "step", int_argument(0));
    int get = pak_trace_start_ex(pak, "sst", NULL, "r2b4", PAK_EVENT_TYPE_GET, -1, "2000-01-01",
                                 PAK_ACTION_COUPLING, PAK_TRACE_LEVEL_COARSE);
    pause_for_test();
    CHECK_OK(pak_trace_stop(pak, get));
    CHECK_OK(pak_stop(pak, loop));
}

static void flush_then_abort(struct pak *pak)
{
    time_calls(pak, "step", 3);
    if (world_rank == world_size - 1) {
        CHECK(start_region(pak, "failing") >= 0);
        CHECK_OK(pak_flush_trace(pak));
        MPI_Abort(MPI_COMM_WORLD, 7);
    }
    MPI_Barrier(MPI_COMM_WORLD);
}

/* A rank begins only when the one before has finished, so any waiting is a deadlock. */
static void deleted_in_turn(struct pak *pak)
{
    pak = new_with_steps(MPI_COMM_WORLD);
    if (world_rank > 0)
        MPI_Recv(NULL, 0, MPI_INT, world_rank - 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    pak_set_component(pak, "atm", world_rank, world_size);
    CHECK_OK(pak_flush_trace(pak));
    pak_delete(pak);
    if (world_rank + 1 < world_size)
        MPI_Send(NULL, 0, MPI_INT, world_rank + 1, 0, MPI_COMM_WORLD);
}

static void two_paks(struct pak *first)
{
    struct pak *second = pak_new(MPI_COMM_WORLD, 0);
    for (int i = 0; i < 3; i++) {
        int timer = start_timer(first, "first");
        time_calls(second, "second", 2);
        CHECK_OK(pak_stop(first, timer));
    }
    CHECK_OK(pak_report(second, NULL));
    pak_delete(second);
    time_calls(first, "first", 1);
    CHECK_OK(pak_report(first, NULL));
}

/* A new pak often has the address of the last one, which must not revive per-thread state. */
static void one_after_another(struct pak *pak)
{
    for (int i = 1; i <= 3; i++) {
        pak = pak_new(MPI_COMM_WORLD, 0);
        time_calls(pak, numbered("pak", i), i);
        pak_delete(pak);
    }
}

/* ARGUMENTS: a component's name and its number. */
static void own_communicator(struct pak *pak)
{
    MPI_Comm comm = MPI_COMM_NULL;
    int rank = 0;
    int size = 0;
    MPI_Comm_split(MPI_COMM_WORLD, int_argument(1), world_rank, &comm);
    MPI_Comm_rank(comm, &rank);
    MPI_Comm_size(comm, &size);
    pak = pak_new(comm, 0);
    MPI_Comm_free(&comm);
    pak_set_component(pak, argument(0), rank, size);
    time_calls(pak, argument(0), 1);
    CHECK_OK(pak_report(pak, NULL));
    pak_delete(pak);
}

static void changes_directory(struct pak *pak)
{
    trace_region(pak, "before");
    CHECK_OK(chdir("elsewhere"));
    pak_set_component(pak, "atm", world_rank, world_size);
    trace_region(pak, "after");
    CHECK_OK(pak_report(pak, NULL));
    FILE *config = fopen(pak_get_config_output_path(pak), "w");
    CHECK(config);
    CHECK_OK(fclose(config));
}

static void null_pak(struct pak *pak)
{
    pak_set_component(pak, "atm", 0, 1);
    CHECK_EQUAL(pak_register(pak, "step"), PAK_NOT_RECORDED);
    CHECK_OK(pak_start(pak, 0));
    CHECK_OK(pak_stop(pak, 0));
    CHECK_OK(pak_report(pak, NULL));
    CHECK(!pak_trace_is_enabled(pak) && !pak_setup_trace_is_enabled(pak));
    CHECK(!pak_region_trace_is_enabled(pak, PAK_TRACE_LEVEL_COARSE));
    CHECK(!pak_get_config_output_path(pak));
    CHECK_EQUAL(pak_trace_start_setup(pak, "init", PAK_EVENT_TYPE_INIT), PAK_NOT_RECORDED);
    CHECK_EQUAL(start_region(pak, "step"), PAK_NOT_RECORDED);
    CHECK_OK(pak_trace_stop(pak, 0));
    CHECK_OK(pak_trace_record(pak, "sst", NULL, NULL, PAK_EVENT_TYPE_GET, 0, 1));
    CHECK_OK(pak_flush_trace(pak));
    pak_delete(pak);
}

struct scenario const scenarios[] = {
    SCENARIO(without_mpi, BARE),
    SCENARIO(null_communicator, WITH_MPI),
    SCENARIO(created_after_finalize, BARE),
    SCENARIO(never_finalized, BARE),
    SCENARIO(used_after_finalize, BARE),
    SCENARIO(exit_without_delete, BARE),
    SCENARIO(deleted_by_exit_handler, BARE),
    SCENARIO(open_at_delete, WITH_PAK),
    SCENARIO(paused_in_get, WITH_PAK),
    SCENARIO(flush_then_abort, WITH_PAK),
    SCENARIO(deleted_in_turn, WITH_MPI),
    SCENARIO(two_paks, WITH_PAK),
    SCENARIO(one_after_another, WITH_MPI),
    SCENARIO(own_communicator, WITH_MPI),
    SCENARIO(changes_directory, WITH_PAK),
    SCENARIO(null_pak, BARE),
    {0},
};
