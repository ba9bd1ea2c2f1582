/* Models of two worlds. Each scenario's arguments are the number of processes to spawn and their
 * command, which runs the same scenario without arguments. */
#include "../mpi/scenario.h"

#include <stdbool.h>

enum { MAX_WORDS = 16 };

static int communicators_freed;

/* The library calls this name, and the one that it passes on to does not come back. */
__attribute__((visibility("default"))) int PMPI_Comm_free(MPI_Comm *comm)
{
    communicators_freed++;
    return MPI_Comm_free(comm);
}

static MPI_Comm spawn(void)
{
    MPI_Comm other;
    MPI_Comm_get_parent(&other);
    if (other != MPI_COMM_NULL)
        return other;
    char *words[MAX_WORDS] = {0};
    CHECK(argument_count() < MAX_WORDS);
    for (int i = 2; i < argument_count(); i++)
        words[i - 2] = (char *)argument(i);
    MPI_Comm_spawn(argument(1), words, int_argument(0), MPI_INFO_NULL, 0, MPI_COMM_WORLD, &other,
                   MPI_ERRCODES_IGNORE);
    return other;
}

static bool is_child(void)
{
    return argument_count() == 0;
}

static MPI_Comm other_world;
static MPI_Comm both_worlds;

static void meet(void)
{
    other_world = spawn();
    MPI_Intercomm_merge(other_world, is_child(), &both_worlds);
}

/* Open MPI 4.1 does not survive MPI_Finalize with two communicators left between worlds. */
static void part(void)
{
    MPI_Comm_free(&both_worlds);
    MPI_Comm_disconnect(&other_world);
}

static void use_a_pak(MPI_Comm comm, int rank, int size)
{
    struct pak *const pak = pak_new(comm, 0);
    pak_set_component(pak, is_child() ? "child" : "parent", rank, size);
    time_calls(pak, "step", 1);
    CHECK_OK(pak_report(pak, stdout));
    pak_delete(pak);
}

static void all(struct pak *pak)
{
    (void)pak;
    meet();
    use_a_pak(both_worlds, world_rank, world_size);
    part();
}

static void first_ranks(struct pak *pak)
{
    (void)pak;
    MPI_Comm firsts;
    meet();
    MPI_Comm_split(both_worlds, world_rank == 0 ? 0 : MPI_UNDEFINED, 0, &firsts);
    if (world_rank == 0) {
        use_a_pak(firsts, 0, 1);
        MPI_Comm_free(&firsts);
    }
    part();
}

/* Each child leads the parent of its rank. */
static void pairs(struct pak *pak)
{
    (void)pak;
    MPI_Comm pair;
    int value = 0;
    meet();
    MPI_Comm_split(both_worlds, world_rank, !is_child(), &pair);
    if (world_rank == 0)
        MPI_Barrier(pair);
    else
        MPI_Bcast(&value, 1, MPI_INT, 0, pair);
    MPI_Comm_free(&pair);
    part();
}

/* Of two parents and a child, all but the second parent delete their world's first pak. */
static void first_paks(struct pak *pak)
{
    meet();
    pak = pak_new(MPI_COMM_WORLD, 0);
    if (world_rank == 0)
        pak_delete(pak);
    pak_delete(pak_new(both_worlds, 0));
    CHECK_EQUAL(communicators_freed, 0);
    if (world_rank != 0)
        pak_delete(pak);
    part();
}

static int report_late(MPI_Comm comm, int key, void *pak, void *state)
{
    (void)comm, (void)key, (void)state;
    CHECK_OK(pak_report(*(struct pak **)pak, stdout));
    return MPI_SUCCESS;
}

/* Two paks are deleted, and one outlives the communicators. */
static void left_over(struct pak *pak)
{
    static struct pak *kept;
    int key = MPI_KEYVAL_INVALID;
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, report_late, &key, NULL);
    MPI_Comm_set_attr(MPI_COMM_SELF, key, &kept);
    meet();
    kept = pak_new(both_worlds, 0);
    pak = pak_new(both_worlds, 0);
    pak_delete(pak_new(both_worlds, 0));
    pak_delete(pak);
    part();
}

struct scenario const scenarios[] = {
    SCENARIO(all, WITH_MPI),        SCENARIO(first_ranks, WITH_MPI), SCENARIO(pairs, WITH_MPI),
    SCENARIO(first_paks, WITH_MPI), SCENARIO(left_over, WITH_MPI),   {0},
};
