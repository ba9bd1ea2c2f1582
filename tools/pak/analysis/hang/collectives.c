#include "analysis/hang/collectives.h"

#include "util/memory.h"
#include "util/sort.h"

#include <stdlib.h>

PAK_DEFINE_ORDER(order_by_entered, pak_comm_member, PAK_BY(entered) || PAK_BY(process))

/* Open rows may be newer than the totals. A rank that vanished in a call has not entered it. */
static int64_t count_entered(struct hang_job const *job, struct hang_waits const *waits,
                             size_t rank, struct pak_read_comm const *entry)
{
    struct pak_snapshot const *const pak = job->ranks[rank].preloaded;
    int64_t entered = pak_bounded(entry->collectives);
    for (size_t i = 0; i < pak->stack_count; i++) {
        struct pak_row const *const row = &pak->open[i];
        if (row->role == PAK_ROLE_COLLECTIVE && row->comm == entry->id && row->seq >= 0)
            entered = hang_is_gone(job, waits, rank) ? row->seq
                                                     : pak_max(entered, pak_bounded(row->seq) + 1);
    }
    return entered;
}

struct pak_comms hang_comms_new(struct hang_job const *job, struct hang_waits const *waits)
{
    struct pak_snapshot const **const paks =
        pak_allocate(job->rank_count, sizeof(struct pak_snapshot const *));
    for (size_t i = 0; i < job->rank_count; i++)
        paks[i] = hang_shows_mpi(&job->ranks[i]) ? job->ranks[i].preloaded : NULL;
    struct pak_comms const comms = pak_comms_gather(paks, job->rank_count);
    for (size_t i = 0; i < comms.member_count; i++)
        comms.members[i].entered =
            count_entered(job, waits, comms.members[i].process, comms.members[i].entry);
    for (size_t i = 0; i < comms.count; i++)
        PAK_SORT(comms.items[i].members, comms.items[i].count, order_by_entered);
    free(paks);
    return comms;
}

size_t hang_comm_count_late(struct pak_comm const *comm, int64_t seq)
{
    struct pak_comm_member const key = {.entered = seq, .process = SIZE_MAX};
    return PAK_COUNT_BEFORE(comm->members, comm->count, &key, order_by_entered);
}

bool hang_member_is_late(struct hang_job const *job, struct hang_waits const *waits, size_t rank,
                         int64_t comm, int64_t seq)
{
    struct pak_read_comm const *const entry =
        pak_totals_comm(&job->ranks[rank].preloaded->comments.totals, comm);
    return entry && count_entered(job, waits, rank, entry) <= seq;
}
