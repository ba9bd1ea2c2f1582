#include "analysis/hang/collectives.h"

#include "util/memory.h"
#include "util/sort.h"

#include <stdlib.h>

/* The open rows may be newer than the totals. A rank that is gone will not do its part. */
static int64_t count_entered(struct pak_snapshot const *pak, struct pak_read_comm const *entry,
                             bool is_gone)
{
    int64_t entered = pak_bounded(entry->collectives);
    for (size_t i = 0; i < pak->stack_count; i++) {
        struct pak_row const *const row = &pak->open[i];
        if (row->role == PAK_ROLE_COLLECTIVE && row->comm == entry->id && row->seq >= 0)
            entered = is_gone ? row->seq : pak_max(entered, pak_bounded(row->seq) + 1);
    }
    return entered;
}

bool hang_member_is_late(struct hang_job const *job, struct hang_waits const *waits, size_t rank,
                         int64_t comm, int64_t seq)
{
    struct pak_snapshot const *const pak = job->ranks[rank].preloaded;
    struct pak_read_comm const *const entry = pak_totals_comm(&pak->comments.totals, comm);
    return entry && count_entered(pak, entry, hang_is_gone(job, waits, rank)) <= seq;
}

static int order_seats(void const *left, void const *right)
{
    struct hang_seat const *const a = left;
    struct hang_seat const *const b = right;
    int order = PAK_ORDER(a->entry->id, b->entry->id);
    order = order ? order : PAK_ORDER(a->entered, b->entered);
    return order ? order : PAK_ORDER(a->rank, b->rank);
}

static size_t list_seats(struct hang_comms *comms, struct hang_job const *job,
                         struct hang_waits const *waits)
{
    size_t count = 0;
    for (size_t rank = 0; rank < job->rank_count; rank++) {
        if (!hang_shows_mpi(&job->ranks[rank]))
            continue;
        struct pak_snapshot const *const pak = job->ranks[rank].preloaded;
        bool const is_gone = hang_is_gone(job, waits, rank);
        for (size_t i = 0; i < pak->comments.totals.comm_count; i++) {
            struct pak_read_comm const *const entry = &pak->comments.totals.comms[i];
            if (entry->id >= 0)
                *PAK_APPEND(comms->seats, count) =
                    (struct hang_seat){rank, entry, count_entered(pak, entry, is_gone), {0}};
        }
    }
    PAK_SORT(comms->seats, count, order_seats);
    return count;
}

struct hang_comms hang_comms_new(struct hang_job const *job, struct hang_waits const *waits)
{
    struct hang_comms comms = {0};
    size_t const count = list_seats(&comms, job, waits);
    for (size_t begin = 0, end = 0; begin < count; begin = end) {
        struct pak_read_comm const *const entry = comms.seats[begin].entry;
        while (end < count && comms.seats[end].entry->id == entry->id)
            end++;
        int64_t const size = pak_bounded(entry->size) + pak_bounded(entry->remote_size);
        *PAK_APPEND(comms.items, comms.count) =
            (struct hang_comm){.id = entry->id,
                               .seats = &comms.seats[begin],
                               .count = end - begin,
                               .has_unseen_members = (int64_t)(end - begin) != size};
    }
    return comms;
}

void hang_comms_free(struct hang_comms *comms)
{
    free(comms->items);
    free(comms->seats);
}

static int compare_to_comm(void const *id, void const *comm)
{
    return PAK_ORDER(*(int64_t const *)id, ((struct hang_comm const *)comm)->id);
}

struct hang_comm *hang_comms_find(struct hang_comms const *comms, int64_t id)
{
    if (comms->count == 0)
        return NULL;
    return bsearch(&id, comms->items, comms->count, sizeof *comms->items, compare_to_comm);
}

static int compare_entered(void const *seat, void const *seq)
{
    return ((struct hang_seat const *)seat)->entered <= *(int64_t const *)seq ? -1 : 1;
}

size_t hang_comm_count_late(struct hang_comm const *comm, int64_t seq)
{
    return PAK_COUNT_BEFORE(comm->seats, comm->count, &seq, compare_entered);
}
