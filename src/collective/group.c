#include "collective/group.h"

/* One tag is enough: all ranks take the same steps, and a pair's messages keep their order. */
enum { TAG = 1 };

bool pak_mpi_is_running(void)
{
    int initialized = 0;
    int finalized = 0;
    PMPI_Initialized(&initialized);
    PMPI_Finalized(&finalized);
    return initialized && !finalized;
}

bool pak_mpi_is_callable(void)
{
    if (!pak_mpi_is_running())
        return false;
    int level = MPI_THREAD_SINGLE;
    int is_main = 0;
    PMPI_Query_thread(&level);
    PMPI_Is_thread_main(&is_main);
    return is_main || level == MPI_THREAD_MULTIPLE;
}

void pak_mpi_describe(char *text, size_t size)
{
    char version[MPI_MAX_LIBRARY_VERSION_STRING] = "";
    int length = 0;
    PMPI_Get_library_version(version, &length);
    (void)snprintf(text, size, "%.*s", (int)strcspn(version, "\n"), version);
}

bool pak_group_send(struct pak_group const *group, int peer, void const *bytes, int length)
{
    return PMPI_Send(bytes, length, MPI_BYTE, peer, TAG, group->comm) == MPI_SUCCESS;
}

bool pak_group_receive(struct pak_group const *group, int peer, void *bytes, int length)
{
    return PMPI_Recv(bytes, length, MPI_BYTE, peer, TAG, group->comm, MPI_STATUS_IGNORE) ==
           MPI_SUCCESS;
}

int pak_group_minimum(struct pak_group const *group, int value)
{
    int minimum = value;
    if (group->comm == MPI_COMM_NULL)
        return value;
    return PMPI_Allreduce(&value, &minimum, 1, MPI_INT, MPI_MIN, group->comm) == MPI_SUCCESS
               ? minimum
               : 0;
}

/* It avoids MPI_Bcast, where Open MPI 4.1 has the root send the settings to each of 128 ranks in
 * turn. */
int pak_group_broadcast(struct pak_group const *group, void *bytes, int length)
{
    int const rank = group->place.rank;
    int64_t const span = pak_group_span(group);
    bool ok = rank == 0 || pak_group_receive(group, (int)(rank - span), bytes, length);
    for (int64_t distance = span / 2; distance > 0; distance /= 2)
        if (rank + distance < group->place.size)
            ok = pak_group_send(group, (int)(rank + distance), bytes, length) && ok;
    return ok ? 0 : PAK_ERR_MPI;
}
