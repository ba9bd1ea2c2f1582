#include "render/export/otf2_calls.h"

#include <strings.h>

#define NONE EXPORT_NO_BLOCK
#define ONE EXPORT_ONE_BLOCK
#define EACH EXPORT_BLOCK_EACH
#define AS(operation, role) OTF2_COLLECTIVE_OP_##operation, OTF2_REGION_ROLE_##role

static struct export_collective const collectives[PAK_KIND_COUNT] = {
    [PAK_KIND_BARRIER] = {AS(BARRIER, BARRIER), {NONE, NONE}, {0}},
    [PAK_KIND_BCAST] = {AS(BCAST, COLL_ONE2ALL), {NONE, ONE}, {EACH, ONE}},
    [PAK_KIND_SCATTER] = {AS(SCATTER, COLL_ONE2ALL), {NONE, ONE}, {EACH, ONE}},
    [PAK_KIND_SCATTERV] = {AS(SCATTERV, COLL_ONE2ALL), {NONE, ONE}, {ONE, ONE}},
    [PAK_KIND_REDUCE] = {AS(REDUCE, COLL_ALL2ONE), {ONE, NONE}, {ONE, EACH}},
    [PAK_KIND_GATHER] = {AS(GATHER, COLL_ALL2ONE), {ONE, NONE}, {ONE, EACH}},
    [PAK_KIND_GATHERV] = {AS(GATHERV, COLL_ALL2ONE), {ONE, NONE}, {ONE, ONE}},
    [PAK_KIND_ALLREDUCE] = {AS(ALLREDUCE, COLL_ALL2ALL), {EACH, EACH}, {0}},
    [PAK_KIND_ALLGATHER] = {AS(ALLGATHER, COLL_ALL2ALL), {EACH, EACH}, {0}},
    [PAK_KIND_ALLGATHERV] = {AS(ALLGATHERV, COLL_ALL2ALL), {EACH, ONE}, {0}},
    [PAK_KIND_ALLTOALL] = {AS(ALLTOALL, COLL_ALL2ALL), {EACH, EACH}, {0}},
    [PAK_KIND_ALLTOALLV] = {AS(ALLTOALLV, COLL_ALL2ALL), {ONE, NONE}, {0}},
    [PAK_KIND_ALLTOALLW] = {AS(ALLTOALLW, COLL_ALL2ALL), {NONE, NONE}, {0}},
    [PAK_KIND_REDUCE_SCATTER] = {AS(REDUCE_SCATTER, COLL_ALL2ALL), {ONE, EACH}, {0}},
    [PAK_KIND_REDUCE_SCATTER_BLOCK] = {AS(REDUCE_SCATTER_BLOCK, COLL_ALL2ALL), {EACH, EACH}, {0}},
    [PAK_KIND_SCAN] = {AS(SCAN, COLL_OTHER), {ONE, ONE}, {0}},
    [PAK_KIND_EXSCAN] = {AS(EXSCAN, COLL_OTHER), {ONE, ONE}, {0}},
};

static struct export_collective const creation = {AS(CREATE_HANDLE, COLL_OTHER), {NONE, NONE}, {0}};

struct export_collective const *export_collective_of(struct pak_row const *row)
{
    struct pak_mpi_function const *const traits = pak_row_traits(row);
    if (traits->makes_series && row->role == PAK_ROLE_COLLECTIVE)
        return &creation;
    if (collectives[traits->kind].role != OTF2_REGION_ROLE_UNKNOWN)
        return &collectives[traits->kind];
    bool const creates = traits->created && traits->created_object == PAK_OBJECT_COMM;
    return creates && traits->kind != PAK_KIND_CONNECT ? &creation : NULL;
}
