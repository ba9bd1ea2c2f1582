#include "model/communicators.h"

#include "util/memory.h"
#include "util/numbers.h"
#include "util/sort.h"

#include <stdlib.h>

enum { SIDE_UNKNOWN = 2 };

static int side_of(struct pak_read_comm const *entry)
{
    if (entry->kind != PAK_COMM_INTER)
        return 0;
    if (entry->members.count == 0 || entry->remote_members.count == 0)
        return SIDE_UNKNOWN;
    return pak_rank_list_at(&entry->members, 0) > pak_rank_list_at(&entry->remote_members, 0);
}

PAK_DEFINE_ORDER(order_members, pak_comm_member,
                 PAK_BY(entry->id) || PAK_BY(side) || PAK_BY(entry->rank) || PAK_BY(pak))

struct pak_comms pak_comms_gather(struct pak_snapshot const *const *paks, size_t count)
{
    struct pak_comms comms = {0};
    for (size_t i = 0; i < count; i++)
        for (size_t k = 0; paks[i] && k < paks[i]->comments.totals.comm_count; k++) {
            struct pak_read_comm const *const entry = &paks[i]->comments.totals.comms[k];
            if (entry->id >= 0)
                *PAK_APPEND(comms.members, comms.member_count) =
                    (struct pak_comm_member){i, paks[i], entry, side_of(entry), entry->collectives};
        }
    comms.member_count = PAK_SORT_UNIQUE(comms.members, comms.member_count, order_members);

    for (size_t end = 0; comms.members && end < comms.member_count;) {
        struct pak_read_comm const *const entry = comms.members[end].entry;
        struct pak_comm comm = {entry->id, .members = &comms.members[end]};
        for (; end < comms.member_count && comms.members[end].entry->id == comm.id;
             end++, comm.count++)
            comm.first_side += comms.members[end].side == 0;
        comm.has_unseen_members =
            (int64_t)comm.count != pak_bounded(entry->size) + pak_bounded(entry->remote_size);
        *PAK_APPEND(comms.items, comms.count) = comm;
    }
    return comms;
}

void pak_comms_free(struct pak_comms *comms)
{
    free(comms->items);
    free(comms->members);
}

struct pak_comm *pak_comm_find(struct pak_comms const *comms, int64_t id)
{
    return PAK_FIND(comms->items, comms->count, &id, pak_order_int64s);
}

struct pak_comm_member const *pak_comm_member(struct pak_comm const *comm,
                                              struct pak_snapshot const *pak)
{
    struct pak_read_comm const *const entry = pak_totals_comm(&pak->comments.totals, comm->id);
    struct pak_comm_member const key = {
        .pak = pak, .entry = entry, .side = entry ? side_of(entry) : 0};
    return entry ? PAK_FIND(comm->members, comm->count, &key, order_members) : NULL;
}
