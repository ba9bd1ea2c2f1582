/* The Nth transfer that a component gets is the Nth that its source puts. Dates play no part, as
 * the two sides' may differ by a lag. Which ranks exchange data is not in the files, so a get is
 * linked to the last rank that began the put before the get ended. */
#include "analysis/timeline/links.h"

#include "model/couplings.h"
#include "util/memory.h"
#include "util/numbers.h"

#include <stdlib.h>

struct transfer {
    size_t endpoint;
    int64_t number;
    int64_t type;
    struct timeline_end end;
};

/* One rank's use of one endpoint. */
struct tally {
    /* By event type: all that the totals know, and those of them without a usable row. */
    int64_t total[PAK_EVENT_TYPE_COUNT];
    int64_t unseen[PAK_EVENT_TYPE_COUNT];
    int64_t next;
    int64_t in_flight; /* AGETs without their WAIT */
};

struct matcher {
    struct timeline_links *links;
    struct pak_couplings couplings;
    struct pak_sorter *puts;
    struct pak_sorter *gets;
    struct tally *tallies; /* by endpoint */
    size_t tally_count;
};

PAK_DEFINE_ORDER(order_numbers, transfer, PAK_BY(endpoint) || PAK_BY(number))

PAK_DEFINE_ORDER(order_transfers, transfer,
                 PAK_BY_ORDER(order_numbers(a, b)) || PAK_BY(end.start) || PAK_BY(end.source) ||
                     PAK_BY(end.id))

static struct tally *tally_of(struct matcher *matcher, size_t endpoint)
{
    while (matcher->tally_count <= endpoint)
        *PAK_APPEND(matcher->tallies, matcher->tally_count) = (struct tally){0};
    return &matcher->tallies[endpoint];
}

static void take_totals(struct matcher *matcher, struct pak_snapshot const *snapshot)
{
    matcher->tally_count = 0;
    for (size_t i = 0; i < snapshot->comments.totals.field_count; i++) {
        struct pak_field_use const use = pak_use_at(snapshot, i);
        if (!pak_waits_for_transfer(use.type) || use.transfers == 0 || use.transfers > INT32_MAX)
            continue;
        struct tally *const tally =
            tally_of(matcher, pak_couplings_add_use(&matcher->couplings, &use));
        tally->total[use.type] += use.transfers;
        tally->unseen[use.type] += use.transfers;
    }
}

static void read_uses(struct matcher *matcher, struct timeline_source const *source,
                      struct pak_sorter *uses)
{
    struct timeline_sources const *const sources = matcher->links->sources;
    struct pak_events events;
    timeline_reread(&events, sources, source);
    for (struct pak_slice slice; pak_events_next(&events, &slice);) {
        struct pak_row *const row = &slice.row;
        if (!pak_waits_for_transfer(row->type) || !pak_row_moves_data(row))
            continue;
        struct timeline_end const end = timeline_end_of(source, &slice);
        if (!timeline_is_gap_free(matcher->links, source, row->tstart)) {
            matcher->links->wanted[TIMELINE_FIELD] +=
                (row->type == PAK_EVENT_TYPE_GET || row->type == PAK_EVENT_TYPE_AGET) &&
                timeline_in_window(sources, end.done);
            continue;
        }
        struct pak_field_use const use =
            pak_use_of_row(source->snapshot, row, &sources->selection->run->pool);
        size_t const endpoint = pak_couplings_add_use(&matcher->couplings, &use);
        tally_of(matcher, endpoint)->unseen[row->type] -= !slice.is_unfinished;
        pak_sorter_add(uses,
                       &(struct transfer){.endpoint = endpoint, .type = row->type, .end = end});
    }
    pak_events_close(&events);
}

static void count_back(struct tally *tally)
{
    int64_t const *const unseen = tally->unseen;
    tally->next =
        unseen[PAK_EVENT_TYPE_PUT] + unseen[PAK_EVENT_TYPE_GET] + unseen[PAK_EVENT_TYPE_AGET];
    if (unseen[PAK_EVENT_TYPE_AGET] > unseen[PAK_EVENT_TYPE_WAIT])
        tally->in_flight = unseen[PAK_EVENT_TYPE_AGET] - unseen[PAK_EVENT_TYPE_WAIT];
}

static void number_use(struct matcher *matcher, struct transfer use)
{
    struct tally *const tally = tally_of(matcher, use.endpoint);
    if (use.type == PAK_EVENT_TYPE_WAIT) {
        /* A WAIT ends the oldest of several AGETs, but only if each has a WAIT of its own. */
        if (tally->in_flight > 1 &&
            tally->total[PAK_EVENT_TYPE_AGET] != tally->total[PAK_EVENT_TYPE_WAIT])
            tally->in_flight = 0;
        if (tally->in_flight == 0)
            return;
        use.number = tally->next - tally->in_flight--;
    } else {
        use.number = tally->next++;
        tally->in_flight = use.type == PAK_EVENT_TYPE_AGET ? tally->in_flight + 1 : 0;
    }
    if (use.type == PAK_EVENT_TYPE_PUT) {
        pak_sorter_add(matcher->puts, &use);
    } else if (use.type != PAK_EVENT_TYPE_AGET &&
               timeline_in_window(matcher->links->sources, use.end.done)) {
        matcher->links->wanted[TIMELINE_FIELD]++;
        pak_sorter_add(matcher->gets, &use);
    }
}

static void read_source(struct matcher *matcher, struct timeline_source const *source)
{
    struct pak_sorter *const uses = pak_sorter_new(sizeof(struct transfer), order_transfers);
    take_totals(matcher, source->snapshot);
    read_uses(matcher, source, uses);
    for (size_t i = 0;
         timeline_range_of(matcher->links, source)->lacks_start && i < matcher->tally_count; i++)
        count_back(&matcher->tallies[i]);
    for (struct transfer const *use; (use = pak_sorter_peek(uses)); pak_sorter_pop(uses))
        number_use(matcher, *use);
    pak_sorter_free(uses);
}

/* The endpoints whose Nth put is an endpoint's Nth get. */
struct feeders {
    size_t *items;
    size_t count;
};

/* If several endpoints of these peers could be the one, none is taken. */
static void add_sole_feeder(struct feeders *feeders, struct pak_couplings const *couplings,
                            struct pak_peers const *peers, size_t first, size_t count)
{
    size_t candidates = 0;
    size_t found = 0;
    for (struct pak_peer const *peer = &peers->items[first]; count-- > 0; peer++)
        for (size_t i = peer->first; !peer->may_be_relay && i < peer->first + peer->count; i++)
            if (couplings->endpoints[peers->endpoints[i]].transfers > 0) {
                found = peers->endpoints[i];
                candidates++;
            }
    bool is_new = candidates == 1;
    for (size_t i = 0; i < feeders->count; i++)
        is_new &= feeders->items[i] != found;
    if (is_new)
        *PAK_APPEND(feeders->items, feeders->count) = found;
}

/* Returns the feeders of each endpoint. A get with far fewer transfers than another target of the
 * same put is served at another pace. Its Nth get is not the Nth put, so it has no feeders. */
static struct feeders *find_feeders(struct pak_couplings const *couplings)
{
    struct feeders *const feeders = pak_allocate(couplings->count, sizeof *feeders);
    int64_t *const most = pak_allocate(couplings->count, sizeof *most);
    for (size_t i = 0; i < couplings->count; i++) {
        if (couplings->endpoints[i].puts)
            continue;
        struct pak_peers peers = pak_peers_find(couplings, couplings->endpoints[i]);
        size_t const together = peers.count > 0 && peers.items->declared ? 1 : peers.count;
        for (size_t k = 0; k < peers.count; k += together)
            add_sole_feeder(&feeders[i], couplings, &peers, k, together);
        for (size_t k = 0; k < feeders[i].count; k++)
            most[feeders[i].items[k]] =
                pak_max(most[feeders[i].items[k]], couplings->endpoints[i].transfers);
        pak_peers_free(&peers);
    }
    for (size_t i = 0; i < couplings->count; i++)
        for (size_t k = 0; k < feeders[i].count; k++)
            if (couplings->endpoints[i].transfers < most[feeders[i].items[k]] - 1)
                feeders[i].count = 0;
    free(most);
    return feeders;
}

/* Copies each get once for every endpoint that feeds it, under that endpoint. Only the first copy
 * keeps its type, so that the get is counted once. */
static struct pak_sorter *gets_by_feeder(struct matcher const *matcher)
{
    struct feeders *const feeders = find_feeders(&matcher->couplings);
    struct pak_sorter *const gets = pak_sorter_new(sizeof(struct transfer), order_transfers);
    for (struct transfer const *get; (get = pak_sorter_peek(matcher->gets));
         pak_sorter_pop(matcher->gets))
        for (size_t i = 0; i < feeders[get->endpoint].count; i++)
            pak_sorter_add(gets, &(struct transfer){feeders[get->endpoint].items[i], get->number,
                                                    i == 0 ? get->type : PAK_NO_NUMBER, get->end});
    for (size_t i = 0; i < matcher->couplings.count; i++)
        free(feeders[i].items);
    free(feeders);
    return gets;
}

static int order_start(void const *put, void const *time)
{
    return PAK_ORDER(((struct transfer const *)put)->end.start, *(pak_ns_t const *)time);
}

/* Returns the last put that began before `time`, or the first put if none did. */
static struct transfer const *last_before(struct transfer const *puts, size_t count, pak_ns_t time)
{
    size_t const begin = PAK_COUNT_BEFORE(puts, count, &time, order_start);
    return count > 0 ? &puts[begin - (begin > 0)] : NULL;
}

static void pair_transfers(struct matcher const *matcher, struct pak_sorter *gets)
{
    struct transfer *puts = NULL;
    size_t count = 0;
    for (struct transfer const *get; (get = pak_sorter_peek(gets)); pak_sorter_pop(gets)) {
        if (count > 0 && order_numbers(puts, get) != 0)
            count = 0;
        struct transfer const *put = NULL;
        for (; (put = pak_sorter_peek(matcher->puts)) && order_numbers(put, get) <= 0;
             pak_sorter_pop(matcher->puts))
            if (order_numbers(put, get) == 0)
                *PAK_APPEND(puts, count) = *put;
        put = last_before(puts, count, timeline_arrival_time(&get->end));
        if (put && timeline_links_join(matcher->links, TIMELINE_FIELD, &put->end, &get->end))
            matcher->links->linked[TIMELINE_FIELD] += get->type != PAK_NO_NUMBER;
    }
    free(puts);
}

void timeline_match_fields(struct timeline_links *links)
{
    struct matcher matcher = {.links = links,
                              .puts = pak_sorter_new(sizeof(struct transfer), order_transfers),
                              .gets = pak_sorter_new(sizeof(struct transfer), order_transfers)};
    /* Ranks that are not selected still tell who else uses a field. */
    struct pak_snapshots const *const snapshots = links->sources->selection->snapshots;
    for (size_t i = 0; i < snapshots->process_count; i++)
        for (size_t k = 0; k < snapshots->processes[i].pak_count; k++)
            pak_couplings_add(&matcher.couplings, snapshots->processes[i].paks[k]);
    timeline_expect_all(links->sources);
    for (size_t i = 0; i < links->sources->count; i++)
        read_source(&matcher, &links->sources->items[i]);
    pak_run_end_walk(links->sources->selection->run);
    matcher.couplings.lacks_ranks = (int64_t)snapshots->process_count <
                                    links->sources->items->snapshot->comments.header.world_size;
    pak_couplings_seal(&matcher.couplings);
    struct pak_sorter *const gets = gets_by_feeder(&matcher);
    pak_sorter_free(matcher.gets);
    pair_transfers(&matcher, gets);
    pak_sorter_free(gets);
    pak_sorter_free(matcher.puts);
    pak_couplings_free(&matcher.couplings);
    free(matcher.tallies);
}
