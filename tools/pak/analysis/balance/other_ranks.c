#include "analysis/balance/other_ranks.h"

#include "model/lost_rows.h"
#include "model/mpi_traits.h"
#include "util/memory.h"
#include "util/numbers.h"

#include <stdlib.h>

/* Numbers come from files, and a damaged one must not cost gigabytes. */
enum { MAX_COLLECTIVES_APART = 1 << 16 };

void summary_other_ranks_add_process(struct summary_other_ranks *others,
                                     struct pak_process const *process)
{
    pak_rank_components_add(&others->ranks, process);
    if (!process->preloaded)
        return;
    struct pak_read_header const *const header = &process->preloaded->comments.header;
    others->is_preloaded = true;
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
    pak_rank_components_seal(&others->ranks);
    struct pak_rank_components const *const ranks = &others->ranks;
    bool has_others = !ranks->has_stride && (int64_t)ranks->count < others->world_size;
    for (size_t i = 1; i < ranks->count; i++)
        has_others |= ranks->items[i].component != ranks->items[0].component;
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
    pak_rank_components_free(&others->ranks);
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
