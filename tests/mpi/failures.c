/* A model whose trace cannot be written. */
#include "scenario.h"

#include <signal.h>
#include <sys/resource.h>

/* ARGUMENT 0: how many steps. Prints what the last flush returned. */
static void model(struct pak *pak)
{
    pak_set_component(pak, "atm", world_rank, world_size);
    int step = pak_register(pak, "step");
    for (int i = 0; i < int_argument(0); i++) {
        int started = pak_start(pak, step);
        int stopped = pak_stop(pak, step);
        CHECK(started == 0 || started == PAK_ERR_IO);
        CHECK(stopped == 0 || stopped == PAK_ERR_IO);
    }
    int flushed = pak_flush_trace(pak);
    CHECK(flushed == 0 || flushed == PAK_ERR_IO);
    int reported = pak_report(pak, NULL);
    CHECK(reported == 0 || reported == PAK_ERR_IO);
    printf("rank %d finished, output %s\n", world_rank, flushed == 0 ? "fine" : "stopped");
}

/* ARGUMENTS: steps, the rank that is limited, and its limit in bytes. MPI itself needs large
 * files to start, so the limit cannot come from the shell. */
static void limited_file_size(struct pak *pak)
{
    struct rlimit original;
    CHECK_OK(getrlimit(RLIMIT_FSIZE, &original));
    struct rlimit const limited = {int_argument(2), original.rlim_max};
    CHECK(signal(SIGXFSZ, SIG_DFL) != SIG_ERR);
    if (world_rank == int_argument(1))
        CHECK_OK(setrlimit(RLIMIT_FSIZE, &limited));
    pak = pak_new(MPI_COMM_WORLD, 0);
    model(pak);
    pak_delete(pak);
    CHECK_OK(setrlimit(RLIMIT_FSIZE, &original));
    CHECK(signal(SIGXFSZ, SIG_DFL) == SIG_DFL);
}

struct scenario const scenarios[] = {
    SCENARIO(model, WITH_PAK),
    SCENARIO(limited_file_size, WITH_MPI),
    {0},
};
