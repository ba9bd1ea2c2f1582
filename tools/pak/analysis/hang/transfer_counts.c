#include "analysis/hang/transfer_counts.h"

#include "util/memory.h"
#include "util/sort.h"

#include <stdlib.h>

PAK_DEFINE_ORDER(order_tallies, hang_tally, PAK_BY(transfers) || PAK_BY(rank))

/* Adds up a rank's threads and paks. */
static void count_use(struct hang_side *side, size_t rank, struct pak_field_use const *use)
{
    if (side->count == 0 || side->tallies[side->count - 1].rank != rank)
        *PAK_APPEND(side->tallies, side->count) = (struct hang_tally){rank, 0, ""};
    if (use->row && (use->type == PAK_EVENT_TYPE_PUT || use->transfers == 0))
        return;
    struct hang_tally *const tally = &side->tallies[side->count - 1];
    tally->transfers = pak_bounded(tally->transfers + use->transfers);
    if (strverscmp(use->date, tally->date) > 0)
        tally->date = use->date;
}

static void count_pak(struct hang_transfer_counts *counts, size_t rank,
                      struct pak_snapshot const *pak)
{
    for (size_t i = 0; i < pak_use_count(pak); i++) {
        struct pak_field_use const use = pak_use_at(pak, i);
        if (pak_starts_transfer(use.type))
            count_use(&counts->sides[pak_couplings_add_use(&counts->couplings, &use)], rank, &use);
    }
}

struct hang_transfer_counts hang_transfer_counts_new(struct hang_job const *job)
{
    struct hang_transfer_counts counts = {.sides = NULL};
    for (size_t i = 0; i < job->rank_count; i++)
        for (size_t k = 0; k < job->ranks[i].pak_count; k++)
            pak_couplings_add(&counts.couplings, job->ranks[i].paks[k]);
    pak_couplings_seal(&counts.couplings);

    counts.sides = pak_allocate(counts.couplings.count, sizeof *counts.sides);
    for (size_t i = 0; i < job->rank_count; i++)
        for (size_t k = 0; job->ranks[i].fate != HANG_UNKNOWN && k < job->ranks[i].pak_count; k++)
            count_pak(&counts, i, job->ranks[i].paks[k]);
    for (size_t i = 0; i < counts.couplings.count; i++)
        PAK_SORT(counts.sides[i].tallies, counts.sides[i].count, order_tallies);
    return counts;
}

void hang_transfer_counts_free(struct hang_transfer_counts *counts)
{
    for (size_t i = 0; i < counts->couplings.count; i++)
        free(counts->sides[i].tallies);
    free(counts->sides);
    pak_couplings_free(&counts->couplings);
}

size_t hang_side_count_below(struct hang_side const *side, int64_t transfers)
{
    struct hang_tally const key = {.transfers = transfers};
    return PAK_COUNT_BEFORE(side->tallies, side->count, &key, order_tallies);
}
