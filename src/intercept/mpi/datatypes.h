/* The sizes of datatypes. We mostly ask once a call has accepted the datatype, and by then
 * another thread may have freed it, as MPI allows. */
#ifndef PAK_INTERCEPT_MPI_DATATYPES_H
#define PAK_INTERCEPT_MPI_DATATYPES_H

#include "intercept/mpi/tracer.h"

/* It rises with each MPI_Type_free, from 1. */
extern PAK_HIDDEN _Atomic uint64_t pak_types_freed;

int64_t pak_type_ask_size(struct pak_type_size *last, MPI_Datatype type, uint64_t freed_before);

/* `freed_before` is pak_types_freed as the call began. Gives PAK_NOT_GIVEN if the type is gone. */
PAK_INLINE int64_t pak_type_bytes(struct pak_traced_call const *traced, int64_t count,
                                  MPI_Datatype type, uint64_t freed_before)
{
    if (count <= 0)
        return 0;
    struct pak_type_size *const last = &traced->totals->last_type;
    if (PAK_LIKELY(last->type == PAK_KEY_OF(type) && last->types_freed == freed_before))
        return count * last->size;
    int64_t const size = pak_type_ask_size(last, type, freed_before);
    return size < 0 ? PAK_NOT_GIVEN : count * size;
}

int pak_handle_type_free(struct pak_traced_call *traced);

#endif
