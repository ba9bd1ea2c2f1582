/* How a process starts, fails and ends. */
#include "program.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static void ring(void)
{
    int value = 0;
    int sum = 0;
    MPI_Comm reversed = reversed_world();
    MPI_Sendrecv(&rank, 1, MPI_INT, (rank + 1) % size, 1, &value, 1, MPI_INT, MPI_ANY_SOURCE,
                 MPI_ANY_TAG, WORLD, MPI_STATUS_IGNORE);
    MPI_Allreduce(&value, &sum, 1, MPI_INT, MPI_SUM, reversed);
    CHECK(sum == size * (size - 1) / 2);
}

static void paused_ring(void)
{
    pause_for_test();
    ring();
}

static long page_faults(void)
{
    struct rusage usage;
    CHECK(getrusage(RUSAGE_THREAD, &usage) == 0);
    return usage.ru_minflt;
}

static void fills_the_ring(void)
{
    MPI_Barrier(WORLD);
    long const before = page_faults();
    for (int i = 0; i < 4000; i++)
        MPI_Barrier(WORLD);
    printf("%ld\n", page_faults() - before);
}

static void exits_with_42(void)
{
    exit_status = 42;
}

static void aborts(void)
{
    MPI_Barrier(WORLD);
    if (rank == 1)
        MPI_Abort(WORLD, 17);
    pause_for_test();
}

static void late_for_finalize(void)
{
    if (rank == 0)
        pause_for_test();
}

static void children(void)
{
    MPI_Barrier(WORLD);
    for (int execs = 0; execs <= 1; execs++) {
        int status = 0;
        pid_t const child = fork();
        if (child == 0 && execs)
            execlp("sh", "sh", "-c", "echo child | cat; exit 3", NULL);
        if (child == 0)
            exit(3);
        CHECK(waitpid(child, &status, 0) == child && WIFEXITED(status) && WEXITSTATUS(status) == 3);
    }
    MPI_Barrier(WORLD);
}

static int handled;

static void count_error(MPI_Comm *comm, int *code, ...)
{
    (void)comm, (void)code;
    handled++;
}

static void print_outcome(char const *what, int code)
{
    int class = 0;
    MPI_Error_class(code, &class);
    printf("%s: class %d, %d handled\n", what, class, handled);
}

static void truncations(void)
{
    int value = 0;
    MPI_Request requests[2];
    MPI_Status statuses[2];
    print_outcome("truncated", MPI_Recv(&value, 1, MPI_INT, 1, 1, WORLD, MPI_STATUS_IGNORE));
    MPI_Irecv(&value, 1, MPI_INT, 1, 2, WORLD, &requests[0]);
    print_outcome("truncated wait", MPI_Wait(&requests[0], MPI_STATUS_IGNORE));
    requests[0] = MPI_REQUEST_NULL;
    MPI_Irecv(&value, 1, MPI_INT, 1, 3, WORLD, &requests[1]);
    print_outcome("truncated waitall", MPI_Waitall(2, requests, statuses));
    print_outcome("its status", statuses[1].MPI_ERROR);
    MPI_Irecv(&value, 1, MPI_INT, 1, 4, WORLD, &requests[1]);
    print_outcome("without statuses", MPI_Waitall(2, requests, no_statuses));
}

/* The handler counts, so a failing call of pak's own would show. */
static void errors(void)
{
    int values[2] = {0, 0};
    if (rank == 1) {
        for (int tag = 1; tag <= 4; tag++)
            MPI_Send(values, 2, MPI_INT, 0, tag, WORLD);
        return;
    }
    MPI_Errhandler handler;
    MPI_Request request;
    MPI_Comm comm;
    MPI_Comm_create_errhandler(count_error, &handler);
    MPI_Comm_set_errhandler(WORLD, handler);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, handler);
    print_outcome("rank", MPI_Send(values, 1, MPI_INT, 99, 0, WORLD));
    print_outcome("tag", MPI_Send(values, 1, MPI_INT, 1, -5, WORLD));
    print_outcome("count", MPI_Isend(values, -1, MPI_INT, 1, 0, WORLD, &request));
    print_outcome("type", MPI_Send(values, 1, MPI_DATATYPE_NULL, 1, 0, WORLD));
    print_outcome("comm", MPI_Send(values, 1, MPI_INT, 1, 0, MPI_COMM_NULL));
    print_outcome("barrier", MPI_Barrier(MPI_COMM_NULL));
    print_outcome("dup", MPI_Comm_dup(MPI_COMM_NULL, &comm));
    print_outcome("root", MPI_Bcast(values, 1, MPI_INT, 99, WORLD));
    print_outcome("no request", MPI_Wait(NULL, MPI_STATUS_IGNORE));
    print_outcome("no requests", MPI_Waitall(2, NULL, no_statuses));
    truncations();
}

static void exits_without_finalize(void)
{
    MPI_Request request;
    MPI_Irecv(&exit_status, 1, MPI_INT, 0, 6, WORLD, &request);
    exit(4);
}

static void crashes(void)
{
    MPI_Barrier(WORLD);
    raise(SIGSEGV);
}

struct scenario const scenarios[] = {
    {"ring", ring, false},
    {"paused_ring", paused_ring, false},
    {"fills_the_ring", fills_the_ring, false},
    {"exits_with_42", exits_with_42, false},
    {"aborts", aborts, false},
    {"late_for_finalize", late_for_finalize, false},
    {"children", children, false},
    {"errors", errors, false},
    {"exits_without_finalize", exits_without_finalize, false},
    {"crashes", crashes, false},
    {0},
};
