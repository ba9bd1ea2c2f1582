/* Durations, and the time axis that all ranks share. */
#include "scenario.h"

#include <dlfcn.h>
#include <time.h>

static long long monotonic_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000LL + now.tv_nsec;
}

/* Sleeps for each ARGUMENT's milliseconds in an event, and prints bounds on its nanoseconds. */
static void bracketed(struct pak *pak)
{
    for (int i = 0; i < argument_count(); i++) {
        long long before_start = monotonic_ns();
        int handle = start_region(pak, "sleep");
        long long after_start = monotonic_ns();
        sleep_ms(int_argument(i));
        long long before_stop = monotonic_ns();
        CHECK_OK(pak_trace_stop(pak, handle));
        long long after_stop = monotonic_ns();
        printf("%lld %lld\n", before_stop - after_start, after_stop - before_start);
    }
}

static void recorded(struct pak *pak)
{
    sleep_ms(20);
    int outer = start_region(pak, "outer");
    double start = MPI_Wtime();
    sleep_ms(20);
    CHECK_OK(pak_trace_stop(pak, outer));
    sleep_ms(20);
    CHECK_OK(pak_trace_record(pak, "sst", "ice", "r2b4", PAK_EVENT_TYPE_GET, start, start + 0.015));
    CHECK_OK(pak_trace_record(pak, "past", NULL, NULL, PAK_EVENT_TYPE_REGION, start - 100, start));
}

/* The ranks have one event each, strictly in rank order. */
static void relay(struct pak *pak)
{
    for (int turn = 0; turn < world_size; turn++) {
        if (turn == world_rank) {
            int handle = start_region(pak, "turn");
            sleep_ms(10);
            CHECK_OK(pak_trace_stop(pak, handle));
        }
        MPI_Barrier(MPI_COMM_WORLD);
    }
    CHECK_OK(pak_report(pak, NULL));
}

static void receive_token(struct pak *pak)
{
    int const from = (world_rank + world_size - 1) % world_size;
    int const handle = start_get(pak, numbered("token", from));
    MPI_Recv(NULL, 0, MPI_BYTE, from, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    CHECK_OK(pak_trace_stop(pak, handle));
}

static void send_token(struct pak *pak)
{
    int const handle =
        pak_trace_start_ex(pak, numbered("token", world_rank), NULL, "grid", PAK_EVENT_TYPE_PUT, 0,
                           "2000-01-01", PAK_ACTION_COUPLING, PAK_TRACE_LEVEL_COARSE);
    MPI_Send(NULL, 0, MPI_BYTE, (world_rank + 1) % world_size, 0, MPI_COMM_WORLD);
    CHECK_OK(pak_trace_stop(pak, handle));
}

static void turn_clocks(void)
{
    void (*skew_turn)(void) = NULL;
    *(void **)&skew_turn = dlsym(RTLD_DEFAULT, "skew_turn");
    if (skew_turn)
        skew_turn();
}

/* A token goes round the ranks, so a clock that is off either way makes some hop run backwards.
 * ARGUMENTs: the rounds, and those from one report to the next, or 0. Halfway it turns
 * the clocks of skew.c. */
static void pass_token(struct pak *const *paks, int pak_count)
{
    struct pak *const own = paks[world_rank % pak_count];
    pak_set_component(own, numbered("model", world_rank), 0, 1);
    for (int round = 1; round <= int_argument(0); round++) {
        sleep_ms(25);
        if (world_rank > 0)
            receive_token(own);
        send_token(own);
        if (world_rank == 0)
            receive_token(own);
        if (round == int_argument(0) / 2 + 1)
            turn_clocks();
        for (int i = 0; i < pak_count && int_argument(1) > 0 && round % int_argument(1) == 0; i++)
            CHECK_OK(pak_report(paks[i], NULL));
    }
}

static void ring(struct pak *pak)
{
    pass_token(&pak, 1);
}

static void hung_ring(struct pak *pak)
{
    ring(pak);
    puts("hanging");
    fflush(stdout);
    receive_token(pak);
}

/* The second pak starts later, and its rank 0 is the world's last. */
static void ring_of_two_paks(struct pak *pak)
{
    MPI_Comm reversed = MPI_COMM_NULL;
    MPI_Comm_split(MPI_COMM_WORLD, 0, -world_rank, &reversed);
    sleep_ms(100);
    struct pak *const paks[] = {pak, pak_new(reversed, 0)};
    pass_token(paks, 2);
    pak_delete(paks[1]);
    MPI_Comm_free(&reversed);
}

struct scenario const scenarios[] = {
    SCENARIO(bracketed, WITH_PAK),
    SCENARIO(recorded, WITH_PAK),
    SCENARIO(relay, WITH_PAK),
    SCENARIO(ring, WITH_PAK),
    SCENARIO(hung_ring, WITH_PAK),
    SCENARIO(ring_of_two_paks, WITH_PAK),
    {0},
};
