/* Models that use the C interface and also run under the preload library. */
#include "../mpi/scenario.h"

static void step(struct pak *pak, MPI_Comm comm)
{
    int const timer = start_timer(pak, "step");
    int const get = start_get(pak, "wind");
    MPI_Barrier(comm);
    CHECK_OK(pak_trace_stop(pak, get));
    CHECK_OK(pak_stop(pak, timer));
}

static void nested(struct pak *pak)
{
    pak_set_component(pak, "ocean", world_rank, world_size);
    step(pak, MPI_COMM_WORLD);
    CHECK_OK(pak_report(pak, stdout));
}

static void two_paks(struct pak *pak)
{
    struct pak *const second = pak_new(MPI_COMM_WORLD, 0);
    CHECK(second && second != pak);
    trace_region(pak, "first");
    trace_region(second, "second");
    pak_delete(second);
}

static void deleted_early(struct pak *pak)
{
    pak = pak_new(MPI_COMM_WORLD, 0);
    trace_region(pak, "early");
    pak_delete(pak);
    MPI_Barrier(MPI_COMM_WORLD);
}

static void report_default(struct pak *pak)
{
    pak = pak_default();
    time_calls(pak, "unjoined", 1);
    CHECK_OK(pak_report(pak, stdout));
}

static void deleted_late(struct pak *pak)
{
    init_mpi();
    pak = pak_new(MPI_COMM_WORLD, 0);
    int const timer = start_timer(pak, "shutdown");
    MPI_Finalize();
    CHECK_OK(pak_stop(pak, timer));
    pak_delete(pak);
}

/* Rank 0 is the atmosphere and the others are the ocean, each with a pak of its own. */
static void components(struct pak *pak)
{
    MPI_Comm own;
    int rank = 0;
    int size = 0;
    MPI_Comm_split(MPI_COMM_WORLD, world_rank > 0, 0, &own);
    MPI_Comm_rank(own, &rank);
    MPI_Comm_size(own, &size);
    pak = pak_new(own, 0);
    pak_set_component(pak, world_rank > 0 ? "ocean" : "atmosphere", rank, size);
    step(pak, own);
    CHECK_OK(pak_report(pak, stdout));
    pak_delete(pak);
}

static void report_default_after_delete(struct pak *pak)
{
    components(pak);
    report_default(pak);
}

/* The second time, the default is not the pak just made. */
static void delete_default(struct pak *pak)
{
    for (int i = 0; i < 2; i++) {
        pak = pak_new(MPI_COMM_WORLD, 0);
        CHECK(pak);
        pak_delete(pak_default());
    }
    MPI_Barrier(MPI_COMM_WORLD);
    pak_delete(pak);
}

/* A model that looks for a message once in a while, and computes in between. */
static void occasional_polls(struct pak *pak)
{
    int found = 0;
    int const timer = start_timer(pak, "step");
    MPI_Iprobe(0, 1, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
    CHECK_OK(pak_stop(pak, timer));
    trace_region(pak, "physics");
}

struct scenario const scenarios[] = {
    SCENARIO(nested, WITH_PAK),
    SCENARIO(two_paks, WITH_PAK),
    SCENARIO(deleted_early, WITH_MPI),
    SCENARIO(deleted_late, BARE),
    SCENARIO(components, WITH_MPI),
    SCENARIO(report_default, WITH_MPI),
    SCENARIO(report_default_after_delete, WITH_MPI),
    SCENARIO(delete_default, WITH_MPI),
    SCENARIO(occasional_polls, WITH_PAK),
    {0},
};
