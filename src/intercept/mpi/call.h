/* An MPI call, as libpak_mpi hands it to libpak. libpak_mpi itself knows no MPI type and links
 * no MPI, so it is harmless in any process. It can do without them because each argument of an
 * MPI function, be it a number, a handle or a pointer, travels as one machine word. */
#ifndef PAK_INTERCEPT_MPI_CALL_H
#define PAK_INTERCEPT_MPI_CALL_H

#include <stdbool.h>

enum pak_mpi_function_id {
#define X(Name, ...) PAK_MPI_##Name,
#define XC X
#include "intercept/mpi/functions.def"
    PAK_MPI_FUNCTION_COUNT,
    PAK_EXIT /* _exit, whose argument is the address of the status; it is not passed on */
};

enum { PAK_MPI_MAX_ARGUMENTS = 13 };

typedef int pak_mpi_entry(void *, void *, void *, void *, void *, void *, void *, void *, void *,
                          void *, void *, void *, void *);

struct pak_mpi_call {
    void *arguments[PAK_MPI_MAX_ARGUMENTS];
    pak_mpi_entry *next; /* the same function in the next library */
    void const *site;
    enum pak_mpi_function_id id;
    bool has_large_counts;
    bool by_pmpi_name;   /* from C; that is how MPI, pak and other tools make their own calls */
    bool claims_success; /* MPI has returned success for a call that has failed */
    void const *stack;   /* the stack pointer of the function that has the site */
};

/* A function ignores the words beyond its own. */
static inline int pak_mpi_call_next(struct pak_mpi_call const *call)
{
    void *const *const a = call->arguments;
    return call->next(a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8], a[9], a[10], a[11],
                      a[12]);
}

typedef int pak_mpi_handler(struct pak_mpi_call *call);

#endif
