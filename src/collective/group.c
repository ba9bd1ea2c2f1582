#include "collective/group.h"

bool pak_mpi_is_running(void)
{
    int initialized = 0;
    int finalized = 0;
    PMPI_Initialized(&initialized);
    PMPI_Finalized(&finalized);
    return initialized && !finalized;
}

void pak_mpi_describe(char *text, size_t size)
{
    char version[MPI_MAX_LIBRARY_VERSION_STRING] = "";
    int length = 0;
    PMPI_Get_library_version(version, &length);
    (void)snprintf(text, size, "%.*s", (int)strcspn(version, "\n"), version);
}

int pak_group_join(struct pak_group *group, MPI_Comm comm, struct pak_place launched)
{
    struct pak_place *const place = &group->place;
    group->comm = MPI_COMM_NULL;
    *place = (struct pak_place){0, 1, launched.world_rank, launched.world_size};
    if (!pak_mpi_is_running())
        return 0;
    PMPI_Comm_rank(MPI_COMM_WORLD, &place->world_rank);
    PMPI_Comm_size(MPI_COMM_WORLD, &place->world_size);
    if (comm == MPI_COMM_NULL)
        return 0;

    int is_inter = 0;
    MPI_Comm duplicate = MPI_COMM_NULL;
    if (PMPI_Comm_test_inter(comm, &is_inter) != MPI_SUCCESS || is_inter ||
        PMPI_Comm_dup(comm, &duplicate) != MPI_SUCCESS)
        return PAK_ERR_MPI;
    group->comm = duplicate;
    PMPI_Comm_set_errhandler(duplicate, MPI_ERRORS_RETURN);
    PMPI_Comm_rank(duplicate, &place->rank);
    PMPI_Comm_size(duplicate, &place->size);
    return 0;
}

/* The standard calls MPI_Comm_free collective, but expects it to be local, as it is in
 * Open MPI and the MPICH family. */
void pak_group_leave(struct pak_group *group)
{
    if (group->comm != MPI_COMM_NULL && pak_mpi_is_running())
        PMPI_Comm_free(&group->comm);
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

int pak_group_broadcast(struct pak_group const *group, void *bytes, size_t length)
{
    if (group->comm == MPI_COMM_NULL)
        return 0;
    return PMPI_Bcast(bytes, (int)length, MPI_BYTE, 0, group->comm) == MPI_SUCCESS ? 0
                                                                                   : PAK_ERR_MPI;
}
