#include "intercept/mpi/datatypes.h"

#include "intercept/mpi/fatal_errors.h"

enum { REMEMBERED = 64 };

_Atomic uint64_t pak_types_freed = 1;

static uintptr_t freed[REMEMBERED]; /* by pak_types_freed, modulo their number */

int pak_handle_type_free(struct pak_traced_call *traced)
{
    MPI_Datatype const *const type = pak_argument(traced, 1);
    pak_tracer_lock();
    freed[PAK_GET(pak_types_freed) % REMEMBERED] = type ? PAK_KEY_OF(*type) : 0;
    PAK_ADD(pak_types_freed, 1);
    pak_tracer_unlock();
    return pak_call_next(traced);
}

static bool may_be_gone(MPI_Datatype type, uint64_t freed_before)
{
    uint64_t const end = PAK_GET(pak_types_freed);
    if (end - freed_before > REMEMBERED)
        return true;
    for (uint64_t i = freed_before; i < end; i++)
        if (freed[i % REMEMBERED] == PAK_KEY_OF(type))
            return true;
    return false;
}

int64_t pak_type_ask_size(struct pak_type_size *last, MPI_Datatype type, uint64_t freed_before)
{
    if (type == MPI_DATATYPE_NULL || PAK_KEY_OF(type) == 0) /* as an invalid Fortran handle is */
        return 0;
    MPI_Count size = PAK_NOT_GIVEN;
    pak_tracer_lock();
    pak_ignores_mpi_errors = true;
    if (!may_be_gone(type, freed_before))
        PMPI_Type_size_x(type, &size);
    pak_ignores_mpi_errors = false;
    pak_tracer_unlock();
    if (size >= 0)
        *last = (struct pak_type_size){PAK_KEY_OF(type), size, freed_before};
    return size;
}
