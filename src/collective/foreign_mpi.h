/* Finds out that the program runs on an MPI whose handles are not those that we were compiled for,
 * as when two modules of a site were mixed up. Any call with a handle would then kill it. */
#ifndef PAK_COLLECTIVE_FOREIGN_MPI_H
#define PAK_COLLECTIVE_FOREIGN_MPI_H

#include <mpi.h>
#include <string.h>

#if defined(OPEN_MPI)
#define PAK_MPI_FAMILY "Open MPI"
#define PAK_FOREIGN_MPIS "MPICH", "MVAPICH", "Intel(R) MPI"
#elif defined(MPICH_NUMVERSION)
#define PAK_MPI_FAMILY "MPICH"
#define PAK_FOREIGN_MPIS "Open MPI"
#else
#define PAK_MPI_FAMILY "another MPI"
#define PAK_FOREIGN_MPIS NULL
#endif

/* Its name, or NULL. One that we do not know passes, since vendors rename what they build on. */
static inline char const *pak_foreign_mpi(void)
{
    enum { MPICH_VERSION_BYTES = 8192 };
    static char const *const names[] = {PAK_FOREIGN_MPIS, NULL};
    char version[MPICH_VERSION_BYTES + MPI_MAX_LIBRARY_VERSION_STRING] = "";
    int length = 0;
    PMPI_Get_library_version(version, &length);
    version[strcspn(version, ",\n")] = '\0';
    char const *const *name = names;
    while (*name && !strstr(version, *name))
        name++;
    return *name;
}

#endif
