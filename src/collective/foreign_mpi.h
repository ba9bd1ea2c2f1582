/* Finds out that the program runs on an MPI whose handles are not those that we were compiled for,
 * as when two modules of a site were mixed up. Any call with a handle would then kill it. */
#ifndef PAK_COLLECTIVE_FOREIGN_MPI_H
#define PAK_COLLECTIVE_FOREIGN_MPI_H

#include <dlfcn.h>
#include <mpi.h>
#include <stdbool.h>
#include <string.h>

#define PAK_STANDARD_ABI "the standard MPI ABI"
#define PAK_INTEL_MPI "Intel(R) MPI"
#define PAK_MPICH_FAMILY "MPICH", "MVAPICH", PAK_INTEL_MPI

#if defined(MPI_ABI_VERSION) && MPI_ABI_VERSION > 0
#define PAK_MPI_FAMILY PAK_STANDARD_ABI
#define PAK_FOREIGN_MPIS "Open MPI", PAK_MPICH_FAMILY
#elif defined(OPEN_MPI)
#define PAK_MPI_FAMILY "Open MPI"
#define PAK_FOREIGN_MPIS PAK_MPICH_FAMILY
#elif defined(MPICH_NUMVERSION)
#define PAK_MPI_FAMILY "MPICH"
#define PAK_FOREIGN_MPIS "Open MPI"
#else
#define PAK_MPI_FAMILY "another MPI"
#define PAK_FOREIGN_MPIS NULL
#endif

/* The first of the names that the running library gives itself, or NULL. */
#define PAK_MPI_NAMED(...) pak_mpi_named((char const *const[]){__VA_ARGS__, NULL})

static inline char const *pak_mpi_named(char const *const *names)
{
    enum { MPICH_VERSION_BYTES = 8192 };
    char version[MPICH_VERSION_BYTES + MPI_MAX_LIBRARY_VERSION_STRING] = "";
    int length = 0;
    PMPI_Get_library_version(version, &length);
    version[strcspn(version, ",\n")] = '\0';
    while (*names && !strstr(version, *names))
        names++;
    return *names;
}

static inline bool pak_uses_standard_abi(void)
{
    void *const address = dlsym(RTLD_DEFAULT, "PMPI_Abi_get_version");
    int (*get_version)(int *, int *) = NULL;
    memcpy(&get_version, &address, sizeof address);
    dlerror(); /* The model must not see that of our try. */
    int major = -1;
    return get_version && get_version(&major, &(int){0}) == 0 && major > 0;
}

/* Its name, or NULL. One that we do not know passes, since vendors rename what they build on. */
static inline char const *pak_foreign_mpi(void)
{
    if (pak_uses_standard_abi())
        return strcmp(PAK_MPI_FAMILY, PAK_STANDARD_ABI) != 0 ? PAK_STANDARD_ABI : NULL;
    return PAK_MPI_NAMED(PAK_FOREIGN_MPIS);
}

#endif
