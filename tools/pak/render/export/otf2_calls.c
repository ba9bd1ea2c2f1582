#include "render/export/otf2_calls.h"

#include "base/compiler.h"
#include "read/row.h"

#include <string.h>
#include <strings.h>

#define NONE EXPORT_NO_BLOCK
#define ONE EXPORT_ONE_BLOCK
#define EACH EXPORT_BLOCK_EACH
#define AS(operation, role) OTF2_COLLECTIVE_OP_##operation, OTF2_REGION_ROLE_##role

static struct export_collective const collectives[] = {
    {"barrier", AS(BARRIER, BARRIER), {NONE, NONE}, {0}},
    {"bcast", AS(BCAST, COLL_ONE2ALL), {NONE, ONE}, {EACH, ONE}},
    {"scatter", AS(SCATTER, COLL_ONE2ALL), {NONE, ONE}, {EACH, ONE}},
    {"scatterv", AS(SCATTERV, COLL_ONE2ALL), {NONE, ONE}, {ONE, ONE}},
    {"reduce", AS(REDUCE, COLL_ALL2ONE), {ONE, NONE}, {ONE, EACH}},
    {"gather", AS(GATHER, COLL_ALL2ONE), {ONE, NONE}, {ONE, EACH}},
    {"gatherv", AS(GATHERV, COLL_ALL2ONE), {ONE, NONE}, {ONE, ONE}},
    {"allreduce", AS(ALLREDUCE, COLL_ALL2ALL), {EACH, EACH}, {0}},
    {"allgather", AS(ALLGATHER, COLL_ALL2ALL), {EACH, EACH}, {0}},
    {"allgatherv", AS(ALLGATHERV, COLL_ALL2ALL), {EACH, ONE}, {0}},
    {"alltoall", AS(ALLTOALL, COLL_ALL2ALL), {EACH, EACH}, {0}},
    {"alltoallv", AS(ALLTOALLV, COLL_ALL2ALL), {ONE, NONE}, {0}},
    {"alltoallw", AS(ALLTOALLW, COLL_ALL2ALL), {NONE, NONE}, {0}},
    {"reduce_scatter", AS(REDUCE_SCATTER, COLL_ALL2ALL), {ONE, EACH}, {0}},
    {"reduce_scatter_block", AS(REDUCE_SCATTER_BLOCK, COLL_ALL2ALL), {EACH, EACH}, {0}},
    {"scan", AS(SCAN, COLL_OTHER), {ONE, ONE}, {0}},
    {"exscan", AS(EXSCAN, COLL_OTHER), {ONE, ONE}, {0}},
};

static struct export_collective const creation = {
    "", AS(CREATE_HANDLE, COLL_OTHER), {NONE, NONE}, {0}};

static char const *const creators[] = {"Comm_dup",   "Comm_idup", "Comm_split", "Comm_create",
                                       "Intercomm_", "Cart_",     "Graph_",     "Dist_graph_"};

static int is_form_of(char const *name, char const *plain)
{
    size_t const length = strlen(plain);
    return strncasecmp(name, plain, length) == 0 &&
           (name[length] == '\0' || strcmp(name + length, "_c") == 0);
}

struct export_collective const *export_collective_named(char const *function)
{
    if (strncmp(function, "MPI_", strlen("MPI_")) != 0)
        return NULL;
    char const *const name = function + strlen("MPI_");
    for (size_t i = 0; i < PAK_COUNT_OF(collectives); i++)
        if (is_form_of(name + (name[0] == 'I'), collectives[i].name))
            return &collectives[i];
    for (size_t i = 0; i < PAK_COUNT_OF(creators); i++)
        if (strncmp(name, creators[i], strlen(creators[i])) == 0 && !strstr(name, "errhandler"))
            return &creation;
    return NULL;
}
