/* What kind of call an MPI row or function is: by the row's role, and by the table that the
 * library's wrappers are made from. */
#ifndef PAK_MODEL_MPI_TRAITS_H
#define PAK_MODEL_MPI_TRAITS_H

#include "intercept/mpi/function.h"
#include "read/row.h"

static inline bool pak_row_is_mpi(struct pak_row const *row)
{
    return row->type == PAK_EVENT_TYPE_MPI || row->type == PAK_EVENT_TYPE_MESSAGE;
}

static inline bool pak_row_sends(struct pak_row const *row)
{
    return row->role == PAK_ROLE_SEND || row->role == PAK_ROLE_ISEND;
}

/* A probe needs a message just as a receive does. */
static inline bool pak_row_receives(struct pak_row const *row)
{
    return row->role == PAK_ROLE_RECV || row->role == PAK_ROLE_IRECV || row->role == PAK_ROLE_PROBE;
}

static inline bool pak_row_is_collective(struct pak_row const *row)
{
    return row->role == PAK_ROLE_COLLECTIVE || row->role == PAK_ROLE_ICOLLECTIVE;
}

/* All zero for a name that is not in the table. */
struct pak_mpi_function const *pak_mpi_traits(char const *function);

/* Time in MPI_Init and MPI_Finalize says nothing about the model. */
static inline bool pak_call_lies_within_run(char const *function)
{
    int const kind = pak_mpi_traits(function)->kind;
    return kind != PAK_KIND_INIT && kind != PAK_KIND_FINALIZE;
}

/* All zero for a row of another type. */
static inline struct pak_mpi_function const *pak_row_traits(struct pak_row const *row)
{
    return pak_mpi_traits(pak_row_is_mpi(row) ? row->name.text : "");
}

static inline bool pak_call_is(struct pak_row const *row, enum pak_mpi_kind kind)
{
    return pak_row_is_mpi(row) && pak_row_traits(row)->kind == kind;
}

static inline bool pak_call_is_sendrecv(struct pak_row const *row)
{
    return pak_row_traits(row)->source != 0;
}

/* What the call creates or works on: an enum pak_object_kind. */
static inline int pak_call_object(struct pak_row const *row)
{
    struct pak_mpi_function const *const traits = pak_row_traits(row);
    return traits->created ? traits->created_object : traits->object;
}

#endif
