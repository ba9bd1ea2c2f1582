/* The symbols of libpak_mpi.
 *
 * It defines PMPI_X as well as MPI_X, because Fortran bindings call PMPI_X. So a Fortran call
 * arrives here with its handles and sentinels already converted by MPI itself, and libpak
 * counts only the outermost of nested entries. The Fortran names only note the call site. */
#include "intercept/loader/loader.h"
#include "intercept/loader/words.h"

/* MPI_ERR_OTHER differs between MPIs; any nonzero code is an error. */
enum { NO_MPI = 1 };

struct caller {
    void const *site;
    void const *stack;
};

static PAK_THREAD_LOCAL struct caller fortran_caller;

/* The site is this call's alone, not that of any call which a callback makes within it. */
static PAK_NOINLINE int handle_from_fortran(struct pak_mpi_call *call)
{
    struct caller const caller = fortran_caller;
    call->site = caller.site;
    call->stack = caller.stack;
    call->by_pmpi_name = false;
    fortran_caller.site = NULL;
    int const result = PAK_ACQUIRE(pak_loader_handler)(call);
    fortran_caller = caller;
    return result;
}

static PAK_NOINLINE int route(struct pak_mpi_call *call, struct pak_symbol *symbol)
{
    call->next = (pak_mpi_entry *)pak_symbol_next(symbol);
    if (PAK_UNLIKELY(!call->next))
        return NO_MPI;
    return fortran_caller.site ? handle_from_fortran(call) : PAK_ACQUIRE(pak_loader_handler)(call);
}

#define C_ENTRY(name, Name, count, is_large)                                                       \
    EXPORT int name(LIST_##count(PARAMETER, void));                                                \
    int name(LIST_##count(PARAMETER, void))                                                        \
    {                                                                                              \
        static struct pak_symbol symbol = {.text = #name};                                         \
        struct pak_mpi_call call = {{LIST_##count(ARGUMENT, NULL)},                                \
                                    NULL,                                                          \
                                    __builtin_return_address(0),                                   \
                                    PAK_MPI_##Name,                                                \
                                    is_large,                                                      \
                                    #name[0] == 'P',                                               \
                                    false,                                                         \
                                    __builtin_dwarf_cfa()};                                        \
        return route(&call, &symbol);                                                              \
    }

/* The most that any takes is 14 words, ierror and hidden string lengths included. */
typedef void fortran_entry(LIST_14(PARAMETER, void));

static PAK_NOINLINE void route_fortran(struct pak_symbol *symbol, struct caller caller,
                                       void *const *a)
{
    fortran_entry *const next = (fortran_entry *)pak_symbol_next(symbol);
    struct caller const outer = fortran_caller;
    fortran_caller = outer.site ? outer : caller;
    if (next)
        next(a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8], a[9], a[10], a[11], a[12],
             a[13]);
    fortran_caller = outer;
}

#define FORTRAN_ENTRY(name)                                                                        \
    EXPORT fortran_entry name;                                                                     \
    void name(LIST_14(PARAMETER, void))                                                            \
    {                                                                                              \
        static struct pak_symbol symbol = {.text = #name};                                         \
        route_fortran(&symbol,                                                                     \
                      (struct caller){__builtin_return_address(0), __builtin_dwarf_cfa()},         \
                      (void *const[]){LIST_14(ARGUMENT, NULL)});                                   \
    }

#define X(Name, name, count, ...)                                                                  \
    C_ENTRY(MPI_##Name, Name, count, 0)                                                            \
    C_ENTRY(PMPI_##Name, Name, count, 0)                                                           \
    FORTRAN_ENTRY(mpi_##name##_)                                                                   \
    FORTRAN_ENTRY(mpi_##name##_f08_)                                                               \
    FORTRAN_ENTRY(mpi_##name##_f08ts_)

/* A program may look for MPI 4's functions, and make do with others if its MPI lacks them. */
#if !PAK_HAS_MPI_4_CALLS
#define IN_MPI_4(row)
#endif

/* MPICH 4.0 and 5 give the large-count forms different Fortran names. */
#if PAK_MPI_VERSION >= 4
#define XC(Name, name, count, ...)                                                                 \
    X(Name, name, count, __VA_ARGS__)                                                              \
    C_ENTRY(MPI_##Name##_c, Name, count, 1)                                                        \
    C_ENTRY(PMPI_##Name##_c, Name, count, 1)                                                       \
    FORTRAN_ENTRY(mpi_##name##_c_f08_)                                                             \
    FORTRAN_ENTRY(mpi_##name##_c_f08ts_)                                                           \
    FORTRAN_ENTRY(mpi_##name##_f08_large_)                                                         \
    FORTRAN_ENTRY(mpi_##name##_f08ts_large_)
#else
#define XC X
#endif

#include "intercept/mpi/functions.def"
