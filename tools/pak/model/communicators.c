/* Each rank says where it stands in its communicators, so no list of members is needed: those
 * are empty when they would be long. */
#include "model/communicators.h"

#include "read/row.h"
#include "util/memory.h"

#include <stdlib.h>

enum { SIDE_UNKNOWN = 2 };

static int order_by_rank(void const *left, void const *right)
{
    struct export_member const *const a = left;
    struct export_member const *const b = right;
    if (a->comm != b->comm)
        return PAK_ORDER(a->comm, b->comm);
    return a->side != b->side ? PAK_ORDER(a->side, b->side) : PAK_ORDER(a->rank, b->rank);
}

static int order_by_process(void const *a, void const *b)
{
    return PAK_ORDER(((struct export_member const *)a)->process,
                     ((struct export_member const *)b)->process);
}

static int order_by_id(void const *a, void const *b)
{
    return PAK_ORDER(((struct export_comm const *)a)->id, ((struct export_comm const *)b)->id);
}

static int side_of(struct pak_read_comm const *comm)
{
    if (comm->kind == PAK_COMM_INTRA)
        return 0;
    if (comm->members.count == 0 || comm->remote_members.count == 0)
        return SIDE_UNKNOWN;
    return pak_rank_list_at(&comm->members, 0) > pak_rank_list_at(&comm->remote_members, 0);
}

/* A rank forgets a communicator some time after freeing it. */
static bool lacks_member(struct export_sources const *sources, struct export_comm const *comm,
                         struct pak_rank_list const *list)
{
    for (size_t i = 0; i < list->range_count; i++)
        for (int64_t rank = list->ranges[i].first; rank <= list->ranges[i].last;
             rank += list->ranges[i].step) {
            struct export_source const *const source = export_mpi_source(sources, rank);
            if (source && !export_comm_member(comm, source->process))
                return true;
        }
    return false;
}

/* The members come in order of side and rank. */
static void add_comm(struct export_comms *comms, struct export_sources const *sources,
                     struct export_member *members, size_t count, int const *world_ranks)
{
    struct export_source const *const witness =
        export_mpi_source(sources, world_ranks[members->process]);
    struct pak_read_comm const *const entry =
        pak_totals_comm(&witness->snapshot->comments.totals, members->comm);
    size_t first_side = 0;
    while (first_side < count && members[first_side].side == 0)
        first_side++;
    struct export_comm const comm = {members->comm, entry->kind == PAK_COMM_INTER, members, count,
                                     first_side};
    if (comm.is_inter && (members[0].side != 0 || members[count - 1].side != 1))
        return;
    for (size_t i = 0; i < count; i++)
        members[i].rank =
            i > 0 && members[i].side == members[i - 1].side ? members[i - 1].rank + 1 : 0;
    PAK_SORT(members, count, order_by_process);
    if (!lacks_member(sources, &comm, &entry->members) &&
        !lacks_member(sources, &comm, &entry->remote_members))
        *PAK_APPEND(comms->items, comms->count) = comm;
}

struct export_comms export_comms_gather(struct export_sources const *sources)
{
    struct export_comms comms = {0};
    int *const world_ranks = pak_allocate(sources->process_count, sizeof *world_ranks);
    size_t count = 0;
    for (size_t i = 0; i < sources->count; i++) {
        struct export_source const *const source = &sources->items[i];
        struct pak_read_totals const *const totals = &source->snapshot->comments.totals;
        if (source != export_mpi_source(sources, source->rank))
            continue;
        world_ranks[source->process] = source->rank;
        for (size_t k = 0; k < totals->comm_count; k++) {
            struct pak_read_comm const *const comm = &totals->comms[k];
            if (comm->id >= 0 && (comm->kind == PAK_COMM_INTRA || comm->kind == PAK_COMM_INTER) &&
                comm == pak_totals_comm(totals, comm->id))
                *PAK_APPEND(comms.members, count) =
                    (struct export_member){comm->id, side_of(comm), comm->rank, source->process};
        }
    }
    PAK_SORT(comms.members, count, order_by_rank);
    for (size_t begin = 0, end = 0; begin < count; begin = end) {
        while (end < count && comms.members[end].comm == comms.members[begin].comm)
            end++;
        add_comm(&comms, sources, &comms.members[begin], end - begin, world_ranks);
    }
    free(world_ranks);
    return comms;
}

void export_comms_free(struct export_comms *comms)
{
    free(comms->items);
    free(comms->members);
}

struct export_comm const *export_comm_find(struct export_comms const *comms, int64_t id)
{
    return comms->count == 0 ? NULL
                             : bsearch(&(struct export_comm){.id = id}, comms->items, comms->count,
                                       sizeof *comms->items, order_by_id);
}

struct export_member const *export_comm_member(struct export_comm const *comm, size_t process)
{
    return bsearch(&(struct export_member){.process = process}, comm->members, comm->count,
                   sizeof *comm->members, order_by_process);
}
