/* Programs that hold the library to the MPI standard, under the strict MPI of watch.h. */
#include "scenario.h"
#include "watch.h"

#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

static void use_and_delete(struct pak *pak)
{
    CHECK(pak);
    time_calls(pak, "step", 1);
    CHECK_OK(pak_report(pak, NULL));
    pak_delete(pak);
}

static int count_copy(MPI_Comm comm, int key, void *copies, void *in, void *out, int *flag)
{
    (void)comm, (void)key, (void)in, (void)out;
    ++*(int *)copies;
    *flag = 0;
    return MPI_SUCCESS;
}

static void with_attribute(struct pak *pak)
{
    int copies = 0;
    int key = MPI_KEYVAL_INVALID;
    MPI_Comm_create_keyval(count_copy, MPI_COMM_NULL_DELETE_FN, &key, &copies);
    MPI_Comm_set_attr(MPI_COMM_WORLD, key, NULL);
    pak = pak_new(MPI_COMM_WORLD, 0);
    use_and_delete(pak);
    CHECK_EQUAL(copies, 0);
    MPI_Comm_delete_attr(MPI_COMM_WORLD, key);
    MPI_Comm_free_keyval(&key);
}

static void check_error_handler(MPI_Errhandler expected)
{
    MPI_Errhandler handler = MPI_ERRHANDLER_NULL;
    MPI_Comm_get_errhandler(MPI_COMM_WORLD, &handler);
    CHECK(handler == expected);
    MPI_Errhandler_free(&handler);
}

static void no_communicator_left(struct pak *pak)
{
    enum { GIVE_UP = 1 << 17 };
    static MPI_Comm hoard[GIVE_UP];
    int count = 0;
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    while (count < GIVE_UP && MPI_Comm_dup(MPI_COMM_WORLD, &hoard[count]) == MPI_SUCCESS)
        count++;
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_ARE_FATAL);
    puts(count < GIVE_UP ? "exhausted" : "no limit");
    pak = pak_new(MPI_COMM_WORLD, 0);
    check_error_handler(MPI_ERRORS_ARE_FATAL);
    use_and_delete(pak);
    /* Open MPI 4 keeps half of a communicator that it failed to make, and trips over it later. */
    fflush(stdout);
    _exit(EXIT_SUCCESS);
}

static void intercommunicator(struct pak *pak)
{
    MPI_Comm inter = MPI_COMM_NULL;
    MPI_Intercomm_create(MPI_COMM_SELF, 0, MPI_COMM_WORLD, 1 - world_rank, 0, &inter);
    pak = pak_new(inter, 0);
    check_error_handler(MPI_ERRORS_ARE_FATAL);
    use_and_delete(pak);
    MPI_Comm_free(&inter);
}

/* A rank begins only when the one before has finished, so any waiting is a deadlock. */
static void delete_in_turn(struct pak *pak)
{
    if (world_rank > 0)
        MPI_Recv(NULL, 0, MPI_INT, world_rank - 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    pak_delete(pak);
    if (world_rank + 1 < world_size)
        MPI_Send(NULL, 0, MPI_INT, world_rank + 1, 0, MPI_COMM_WORLD);
}

/* Odd ranks delete each pak only after the next has been made. */
static void many_paks(struct pak *pak)
{
    enum { CYCLES = 100, FEW = 4 };
    MPI_Comm half = MPI_COMM_NULL;
    MPI_Comm_split(MPI_COMM_WORLD, world_rank < world_size / 2, -world_rank, &half);
    struct pak *late = NULL;
    for (int i = 0; i < CYCLES; i++) {
        pak = pak_new(i % 3 == 0 ? half : MPI_COMM_WORLD, 0);
        CHECK(pak);
        CHECK(communicators_held <= FEW);
        delete_in_turn(world_rank % 2 ? late : pak);
        late = pak;
    }
    pak_delete(world_rank % 2 ? late : NULL);
    MPI_Comm_free(&half);
}

static void *delete_and_use_another(void *pak)
{
    pak_delete(pak);
    use_and_delete(new_local_pak());
    return NULL;
}

static void off_the_main_thread(struct pak *pak)
{
    pak = pak_new(MPI_COMM_WORLD, 0);
    pthread_t thread;
    CHECK_OK(pthread_create(&thread, NULL, delete_and_use_another, pak));
    CHECK_OK(pthread_join(thread, NULL));
}

static void starve(int rank, int allocation)
{
    allocations_until_failure = world_rank == rank ? allocation : 0;
    is_heap_watched = true;
}

/* Returns whether an allocation did fail. */
static bool stop_starving(int rank)
{
    is_heap_watched = false;
    int has_failed = allocations_until_failure == 0;
    MPI_Bcast(&has_failed, 1, MPI_INT, rank, MPI_COMM_WORLD);
    return has_failed;
}

/* Each allocation of each rank fails in turn. */
static void starved_new(struct pak *pak)
{
    for (int rank = 0; rank < world_size; rank++) {
        bool has_failed = true;
        for (int allocation = 1; has_failed; allocation++) {
            starve(rank, allocation);
            pak = pak_new(MPI_COMM_WORLD, 0);
            has_failed = stop_starving(rank);
            int paks = pak != NULL;
            MPI_Allreduce(MPI_IN_PLACE, &paks, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
            CHECK(paks == world_size || (paks == 0 && has_failed));
            int const status = pak_report(pak, NULL);
            CHECK(status == 0 || status == PAK_ERR_IO);
            pak_delete(pak);
        }
    }
}

/* ARGUMENT: the report's options. After each report rank 0 prints its status. */
static void starved_report(struct pak *pak)
{
    int const outer = start_timer(pak, "outer");
    time_calls(pak, numbered("own", world_rank), 1);
    CHECK_OK(pak_stop(pak, outer));
    for (int rank = 0; rank < world_size; rank++) {
        bool has_failed = true;
        for (int allocation = 1; has_failed; allocation++) {
            starve(rank, allocation);
            int const status = pak_report_with(pak, NULL, argument(0));
            has_failed = stop_starving(rank);
            CHECK(status == 0 || has_failed);
            if (world_rank == 0)
                printf("status %d\n", status);
        }
    }
}

struct scenario const scenarios[] = {
    SCENARIO(with_attribute, WITH_MPI),      SCENARIO(no_communicator_left, WITH_MPI),
    SCENARIO(intercommunicator, WITH_MPI),   SCENARIO(many_paks, WITH_MPI),
    SCENARIO(off_the_main_thread, WITH_MPI), SCENARIO(starved_new, WITH_MPI),
    SCENARIO(starved_report, WITH_PAK),      {0},
};
