#include "model/history.h"

#include "model/time_axis.h"
#include "util/memory.h"
#include "util/numbers.h"

#include <math.h>
#include <stdlib.h>

struct naming {
    struct pak_counterparts const *counterparts;
    struct pak_process const *process;
    struct pak_snapshot const *snapshot;

    /* The same few things are waited on in all bins. */
    struct pak_numbering awaited;
    struct pak_wait_shares *shares;

    /* Those of later bins, with the time that they have yet to explain, the latest first. */
    struct pak_read_wait *answerers;
    size_t answerer_count, next_answerer;
};

static struct pak_wait_shares shares_of(struct naming *naming, struct pak_read_wait const *wait)
{
    /* `comm` covers the whole union. */
    struct pak_key const key = {
        .numbers = {wait->comm, wait->kind << 8 | wait->type, wait->put_idx}};
    size_t number = 0;
    if (pak_number(&naming->awaited, &key, &number)) {
        naming->shares = pak_grow(naming->shares, number, sizeof *naming->shares);
        naming->shares[number] =
            pak_counterparts_of(naming->counterparts, naming->process, naming->snapshot, wait);
    }
    return naming->shares[number];
}

static pak_ns_t *time_for(struct pak_history_bin *bin, struct pak_partners const *partners,
                          bool is_exchange)
{
    if (!partners)
        return &bin->unattributed;
    for (size_t i = 0; i < bin->wait_count; i++)
        if (bin->waits[i].partners == partners && bin->waits[i].is_exchange == is_exchange)
            return &bin->waits[i].time;
    struct pak_history_wait *const wait = PAK_APPEND(bin->waits, bin->wait_count);
    *wait = (struct pak_history_wait){partners, is_exchange, 0};
    return &wait->time;
}

static void add_wait(struct naming *naming, struct pak_history_bin *bin,
                     struct pak_read_wait const *wait, pak_ns_t time)
{
    if (time == 0)
        return;
    struct pak_wait_shares const shares = shares_of(naming, wait);
    pak_ns_t left = time;
    for (size_t i = 0; i < shares.count; i++) {
        pak_ns_t const part = pak_min(llround(shares.items[i].share * (double)time), left);
        pak_add_figure(time_for(bin, shares.items[i].partners, wait->kind == PAK_AWAITED_FIELD),
                       part);
        left -= part;
    }
    pak_add_figure(&bin->within_component, left);
}

static void add_wildcard(struct naming *naming, struct pak_history_bin *bin,
                         struct pak_read_wait const *wildcard)
{
    pak_ns_t time = pak_bounded(wildcard->time);
    while (time > 0 && naming->next_answerer < naming->answerer_count) {
        struct pak_read_wait *const answerer = &naming->answerers[naming->next_answerer];
        pak_ns_t const part = pak_min(time, answerer->time);
        add_wait(naming, bin, answerer->kind == PAK_AWAITED_ANSWERER ? answerer : wildcard, part);
        time -= part;
        answerer->time -= part;
        naming->next_answerer += answerer->time == 0;
    }
    add_wait(naming, bin, wildcard, time);
}

static void name_waits(struct naming *naming, struct pak_history_bin *bin,
                       struct pak_read_waits const *waits)
{
    struct pak_read_wait const *const end = waits->items + waits->count;
    bin->unattributed = waits->rest;
    for (struct pak_read_wait const *wait = waits->items; wait < end; wait++)
        if (wait->kind == PAK_AWAITED_ANSWERER)
            *PAK_APPEND(naming->answerers, naming->answerer_count) = *wait;
    for (struct pak_read_wait const *wait = waits->items; wait < end; wait++) {
        if (pak_awaits_any(wait->kind))
            add_wildcard(naming, bin, wait);
        else if (wait->kind != PAK_AWAITED_ANSWERER)
            add_wait(naming, bin, wait, pak_bounded(wait->time));
    }
}

/* A wildcard that is still open has no answerer, and must not take those of the earlier ones. */
static void add_open_wildcard(struct naming *naming, struct pak_read_totals const *totals)
{
    pak_ns_t waited = 0;
    pak_ns_t answered = 0;
    for (size_t i = 0; i < totals->bin_count; i++) {
        struct pak_read_waits const *const waits = &totals->bins[i].waits;
        for (size_t k = 0; k < waits->count; k++) {
            struct pak_read_wait const *const wait = &waits->items[k];
            pak_add_figure(&waited, pak_awaits_any(wait->kind) ? wait->time : 0);
            pak_add_figure(&answered, wait->kind == PAK_AWAITED_ANSWERER ? wait->time : 0);
        }
    }
    if (waited > answered)
        PAK_APPEND(naming->answerers, naming->answerer_count)->time = waited - answered;
}

struct pak_rank_history pak_history_of(struct pak_counterparts const *counterparts,
                                       struct pak_process const *process,
                                       struct pak_snapshot const *snapshot)
{
    struct pak_read_totals const *const totals = &snapshot->comments.totals;
    struct pak_rank_history const history = {pak_allocate(totals->bin_count, sizeof *history.bins),
                                             totals->bin_count};
    pak_ns_t start = pak_axis_time(snapshot, 0);
    for (size_t i = 0; i < history.count; i++) {
        struct pak_read_bin const *const read = &totals->bins[i];
        pak_ns_t const end = pak_max(pak_axis_time(snapshot, read->end), start);
        history.bins[i] =
            (struct pak_history_bin){start, end, read->mpi, read->cpu, .memory = read->memory};
        start = end;
    }

    /* A wildcard is answered after its wait, so the last bin comes first. */
    struct naming naming = {counterparts, process, .snapshot = snapshot};
    if (!pak_has_closed(snapshot))
        add_open_wildcard(&naming, totals);
    for (size_t i = history.count; i-- > 0;)
        name_waits(&naming, &history.bins[i], &totals->bins[i].waits);
    for (size_t i = 0; i < naming.awaited.count; i++)
        free(naming.shares[i].items);
    pak_numbering_free(&naming.awaited);
    free(naming.shares);
    free(naming.answerers);
    return history;
}

void pak_rank_history_free(struct pak_rank_history *history)
{
    for (size_t i = 0; i < history->count; i++)
        free(history->bins[i].waits);
    free(history->bins);
}
