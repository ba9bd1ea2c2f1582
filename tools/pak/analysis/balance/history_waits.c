#include "analysis/balance/history_waits.h"

#include "util/memory.h"
#include "util/numbers.h"

/* A pak's history cannot tell which of its MPI calls lay within the exchanges of another pak. */
static bool has_exchanges_in_other_pak(struct pak_process const *process)
{
    for (size_t i = 0; i < process->pak_count; i++)
        if (process->paks[i] != process->preloaded &&
            process->paks[i]->comments.totals.field_count > 0)
            return true;
    return false;
}

static void add_wait(struct mpi_waits *waits, struct pak_history_wait const *wait)
{
    size_t at = 0;
    while (at < waits->count && waits->items[at].partners != wait->partners)
        at++;
    if (at == waits->count)
        PAK_APPEND(waits->items, waits->count)->partners = wait->partners;
    waits->items[at].seconds += pak_seconds(wait->time);
    waits->is_coupled = true;
}

void mpi_waits_take_from_history(struct mpi_waits *waits,
                                 struct pak_counterparts const *counterparts,
                                 struct pak_process const *process)
{
    if (!waits->lacks_calls || process->preloaded->comments.totals.bin_count == 0 ||
        has_exchanges_in_other_pak(process))
        return;
    free(waits->items);
    waits->items = NULL;
    waits->count = 0;
    waits->is_estimate = true;
    struct pak_rank_history history = pak_history_of(counterparts, process, process->preloaded);
    for (size_t i = 0; i < history.count; i++) {
        struct pak_history_bin const *const bin = &history.bins[i];
        waits->unattributed += pak_seconds(bin->unattributed);
        waits->at_most += pak_seconds(bin->unattributed);
        for (size_t k = 0; k < bin->wait_count; k++) {
            waits->at_most += pak_seconds(bin->waits[k].time);
            if (!bin->waits[k].is_exchange)
                add_wait(waits, &bin->waits[k]);
        }
    }
    pak_rank_history_free(&history);
}
