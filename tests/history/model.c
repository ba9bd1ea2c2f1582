/* Two ranks, of which the second waits for the first:
 *     model HOW STEPS SECONDS CALLS
 * In each step rank 0 sleeps for about SECONDS, and rank 1 sends itself CALLS messages; then they
 * meet in that way. Rank 1 prints the seconds that the meetings took. With "get", "reported" and
 * "grow" the program has a pak of its own. */
#include <pak.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { GROWTH = 8 << 20 };

static char const *how;
static struct pak *pak;
static int sent, received;

static bool is(char const *word)
{
    return strcmp(how, word) == 0;
}

static void receive(int source)
{
    MPI_Recv(&received, 1, MPI_INT, source, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static int start(pak_event_type_t type, char const *field)
{
    return pak_trace_start_ex(pak, field, NULL, NULL, type, -1, NULL, PAK_ACTION_COUPLING,
                              PAK_TRACE_LEVEL_COARSE);
}

/* The same function as in a meeting, so that its total does not tell the two apart. */
static void talk_to_self(void)
{
    MPI_Request request;
    if (pak) {
        pak_trace_stop(pak, start(PAK_EVENT_TYPE_REGION, "work"));
        return;
    }
    MPI_Isend(&sent, 1, MPI_INT, 1, 0, MPI_COMM_WORLD, &request);
    receive(1);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void pass_time_between_polls(void)
{
    double const began = MPI_Wtime();
    if (is("naps"))
        usleep(500);
    while (is("computes") && MPI_Wtime() < began + 0.001)
        continue;
}

static void await_requests(void)
{
    MPI_Request requests[2];
    MPI_Status statuses[2];
    MPI_Irecv(&received, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, &requests[0]);
    MPI_Isend(&sent, 1, MPI_INT, 1, 0, MPI_COMM_WORLD, &requests[1]);
    for (int is_done = is("waitall"); !is_done; pass_time_between_polls())
        MPI_Test(requests, &is_done, statuses);
    int own = 0;
    MPI_Recv(&own, 1, MPI_INT, 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Waitall(2, requests, statuses);
}

static void wait_for_rank_0(void)
{
    double const began = MPI_Wtime();
    if (is("reported")) {
        receive(0);
        pak_trace_record(pak, "sea+ice", NULL, NULL, PAK_EVENT_TYPE_GET, began, MPI_Wtime());
    } else if (pak) {
        int const handle = start(PAK_EVENT_TYPE_GET, "sea+ice");
        receive(0);
        pak_trace_stop(pak, handle);
    } else if (is("recv") || is("wildcard")) {
        receive(is("recv") ? 0 : MPI_ANY_SOURCE);
    } else if (is("barrier")) {
        MPI_Barrier(MPI_COMM_WORLD);
    } else {
        await_requests();
    }
}

static void release_rank_1(void)
{
    if (pak)
        pak_trace_stop(pak, start(PAK_EVENT_TYPE_PUT, "sea+ice"));
    if (is("barrier"))
        MPI_Barrier(MPI_COMM_WORLD);
    else
        MPI_Send(&sent, 1, MPI_INT, 1, 0, MPI_COMM_WORLD);
}

static void leak(void)
{
    static char *volatile block;
    block = malloc(GROWTH);
    if (block)
        memset(block, 1, GROWTH);
}

int main(int argc, char **argv)
{
    int rank = 0;
    double meeting = 0;
    how = argv[1];
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (is("get") || is("reported") || is("grow")) {
        pak = pak_new(MPI_COMM_WORLD, 0);
        pak_set_component(pak, rank == 0 ? "slow" : "quick", 0, 1);
    }
    for (long step = 0; step < strtol(argv[2], NULL, 10); step++) {
        if (rank == 0) {
            /* Steps of unequal length cannot fall in with the measurements. */
            usleep((useconds_t)(strtod(argv[3], NULL) * (double)(800000 + step * 7 % 11 * 40000)));
            release_rank_1();
            continue;
        }
        for (long calls = strtol(argv[4], NULL, 10); calls > 0; calls--)
            talk_to_self();
        if (is("grow"))
            leak();
        meeting -= MPI_Wtime();
        wait_for_rank_0();
        meeting += MPI_Wtime();
    }
    if (rank == 1)
        printf("%f\n", meeting);
    pak_delete(pak);
    return MPI_Finalize();
}
