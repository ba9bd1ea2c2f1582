#include "analysis/balance/other_ranks.h"

#include "model/lost_rows.h"
#include "model/mpi_traits.h"
#include "util/memory.h"
#include "util/numbers.h"
#include "util/sort.h"

#include <stdlib.h>

/* Numbers come from files, and a damaged one must not cost gigabytes. */
enum { MAX_COLLECTIVES_APART = 1 << 16 };

struct summary_member {
    int64_t rank; /* first, for pak_order_int64s */
    char const *component;
};

void summary_other_ranks_add_process(struct summary_other_ranks *others,
                                     struct pak_process const *process, char const *component)
{
    *PAK_APPEND(others->members, others->member_count) =
        (struct summary_member){process->rank, component};
    if (!process->preloaded)
        return;
    struct pak_read_header const *const header = &process->preloaded->comments.header;
    others->is_preloaded = true;
    others->has_stride |= header->stride > 1;
    others->has_dropped_rows |= pak_has_dropped_rows(&process->preloaded->comments);
    others->world_size = pak_max(others->world_size, header->world_size);
}

static struct summary_arrivals *arrivals_for(struct summary_other_ranks *others,
                                             char const *component, struct pak_row const *row)
{
    size_t number = 0;
    if (pak_number(&others->comm_ids, &(struct pak_key){.numbers = {row->comm}}, &number))
        others->comms = pak_grow(others->comms, number, sizeof *others->comms);
    struct summary_comm_arrivals *const comm = &others->comms[number];
    for (size_t i = comm->count; i-- > 0;)
        if (comm->components[i].component == component)
            return &comm->components[i];
    struct summary_arrivals *const arrivals = PAK_APPEND(comm->components, comm->count);
    *arrivals = (struct summary_arrivals){component, row->seq, NULL, 0};
    return arrivals;
}

void summary_other_ranks_add_row(struct summary_other_ranks *others, char const *component,
                                 struct pak_row const *row)
{
    if (!pak_row_is_collective(row) || row->comm < 0 || row->seq < 0)
        return;
    struct summary_arrivals *const arrivals = arrivals_for(others, component, row);
    int64_t const at = row->seq - arrivals->first_seq;
    if (at < 0 || (size_t)at >= arrivals->count + MAX_COLLECTIVES_APART)
        return;
    while (arrivals->count <= (size_t)at)
        *PAK_APPEND(arrivals->latest, arrivals->count) = PAK_NO_TIME;
    arrivals->latest[at] = pak_max(arrivals->latest[at], row->tstart);
}

bool summary_other_ranks_seal(struct summary_other_ranks *others)
{
    others->is_sealed = true;
    PAK_SORT(others->members, others->member_count, pak_order_int64s);
    bool has_others = !others->has_stride && (int64_t)others->member_count < others->world_size;
    for (size_t i = 1; i < others->member_count; i++)
        has_others |= others->members[i].component != others->members[0].component;
    return others->is_preloaded && has_others;
}

void summary_other_ranks_free(struct summary_other_ranks *others)
{
    for (size_t i = 0; i < others->comm_ids.count; i++) {
        for (size_t k = 0; k < others->comms[i].count; k++)
            free(others->comms[i].components[k].latest);
        free(others->comms[i].components);
    }
    free(others->comms);
    pak_numbering_free(&others->comm_ids);
    free(others->members);
}

/* A launcher gives each program a block of ranks. So a rank without files is of the component on
 * both sides of it. At the edge of a block the stride may have left it out; without a stride it is
 * of a program that was not traced. */
char const *summary_component_of_rank(struct summary_other_ranks const *others, int64_t rank,
                                      char const *own)
{
    size_t const count = others->member_count;
    size_t const at = PAK_COUNT_BEFORE(others->members, count, &rank, pak_order_int64s);
    char const *const below = at > 0 ? others->members[at - 1].component : NULL;
    char const *const above = at < count ? others->members[at].component : NULL;
    if (above && (others->members[at].rank == rank || below == above))
        return above;
    return others->has_stride && (below == own || above == own) ? NULL : "";
}

struct summary_comm_arrivals summary_arrivals_on(struct summary_other_ranks const *others,
                                                 int64_t comm)
{
    size_t const number = pak_number_of(&others->comm_ids, &(struct pak_key){.numbers = {comm}});
    return number < others->comm_ids.count ? others->comms[number]
                                           : (struct summary_comm_arrivals){0};
}

pak_ns_t summary_arrival(struct summary_arrivals const *arrivals, int64_t seq)
{
    bool const is_kept =
        seq >= arrivals->first_seq && (size_t)(seq - arrivals->first_seq) < arrivals->count;
    return is_kept ? arrivals->latest[seq - arrivals->first_seq] : PAK_NO_TIME;
}
