/* The library calls the PMPI_ names. Those here pass on to the MPI_ names, which in Open MPI
 * and MPICH are the same code, and do not come back. */
#include "scenario.h"
#include "watch.h"

#include <sched.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

FILE *mpi_log;
int communicators_held;

/* Waiting ranks sleep, and the longer the more there are, as a hundred may share a core. */
static void nap(long least_us)
{
    char const *const launched = getenv("OMPI_COMM_WORLD_SIZE"); /* known within MPI_Init */
    long const ranks = launched ? strtol(launched, NULL, 10) : world_size;
    long const us = least_us + 2 * ranks * ranks;
    nanosleep(&(struct timespec){us / 1000000, us % 1000000 * 1000}, NULL);
}

/* Open MPI polls with these two. */
INTERPOSED int sched_yield(void)
{
    nap(0);
    return 0;
}

INTERPOSED int usleep(useconds_t useconds)
{
    nap(useconds);
    return 0;
}

static bool enter(void)
{
    bool const was_watched = is_heap_watched;
    is_heap_watched = false;
    int is_main = 0;
    CHECK_OK(MPI_Is_thread_main(&is_main));
    CHECK(is_main);
    return was_watched;
}

static int leave(bool was_watched, int result)
{
    is_heap_watched = was_watched;
    return result;
}

static void note(char const *what, int peer, int count, MPI_Datatype datatype)
{
    int size = 0;
    CHECK_OK(MPI_Type_size(datatype, &size));
    if (mpi_log)
        fprintf(mpi_log, "%s %d %ld\n", what, peer, (long)count * size);
}

INTERPOSED int PMPI_Send(void const *buf, int count, MPI_Datatype datatype, int dest, int tag,
                         MPI_Comm comm)
{
    bool const state = enter();
    note("send", dest, count, datatype);
    MPI_Request request = MPI_REQUEST_NULL;
    CHECK_OK(MPI_Issend(buf, count, datatype, dest, tag, comm, &request));
    int is_done = 0;
    while (MPI_Test(&request, &is_done, MPI_STATUS_IGNORE) == MPI_SUCCESS && !is_done)
        sched_yield();
    CHECK(is_done);
    return leave(state, MPI_SUCCESS);
}

INTERPOSED int PMPI_Recv(void *buf, int count, MPI_Datatype datatype, int source, int tag,
                         MPI_Comm comm, MPI_Status *status)
{
    bool const state = enter();
    MPI_Status probed;
    int length = 0;
    int has_arrived = 0;
    while (MPI_Iprobe(source, tag, comm, &has_arrived, &probed) == MPI_SUCCESS && !has_arrived)
        sched_yield();
    CHECK(has_arrived);
    CHECK_OK(MPI_Get_count(&probed, datatype, &length));
    CHECK(length <= count);
    note("receive", probed.MPI_SOURCE, length, datatype);
    return leave(state, MPI_Recv(buf, count, datatype, probed.MPI_SOURCE, tag, comm, status));
}

INTERPOSED int PMPI_Bcast(void *buffer, int count, MPI_Datatype datatype, int root, MPI_Comm comm)
{
    bool const state = enter();
    note("collective", -1, count, datatype);
    return leave(state, MPI_Bcast(buffer, count, datatype, root, comm));
}

INTERPOSED int PMPI_Allreduce(void const *sendbuf, void *recvbuf, int count, MPI_Datatype datatype,
                              MPI_Op op, MPI_Comm comm)
{
    bool const state = enter();
    note("collective", -1, count, datatype);
    return leave(state, MPI_Allreduce(sendbuf, recvbuf, count, datatype, op, comm));
}

INTERPOSED int PMPI_Comm_create(MPI_Comm comm, MPI_Group group, MPI_Comm *newcomm)
{
    bool const state = enter();
    note("collective", -1, 0, MPI_BYTE);
    int const result = MPI_Comm_create(comm, group, newcomm);
    communicators_held += result == MPI_SUCCESS;
    return leave(state, result);
}

INTERPOSED int PMPI_Comm_free(MPI_Comm *comm)
{
    bool const state = enter();
    note("collective", -1, 0, MPI_BYTE);
    CHECK_OK(MPI_Barrier(*comm));
    communicators_held--;
    return leave(state, MPI_Comm_free(comm));
}

INTERPOSED int PMPI_Comm_group(MPI_Comm comm, MPI_Group *group)
{
    bool const state = enter();
    return leave(state, MPI_Comm_group(comm, group));
}

INTERPOSED int PMPI_Comm_rank(MPI_Comm comm, int *rank)
{
    bool const state = enter();
    return leave(state, MPI_Comm_rank(comm, rank));
}
