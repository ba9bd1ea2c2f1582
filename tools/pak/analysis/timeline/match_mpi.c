/* Between two ranks, the messages with one communicator and tag match in the order in which they
 * were started. If a ring has dropped the first ones, but the totals show that all arrived, they
 * match just as well from the last one backwards. */
#include "analysis/timeline/links.h"

#include "model/mpi_traits.h"
#include "util/memory.h"

#include <stdlib.h>

struct half {
    int sender;
    int receiver;
    int64_t comm;
    int64_t tag; /* or a collective's seq */
    bool backwards;
    struct timeline_end end;
};

struct matcher {
    struct timeline_links *links;

    struct pak_sorter *sends;
    struct pak_sorter *receives;
    struct pak_sorter *collectives;
    /* The receives, of the rank that is being read, whose wildcard was never resolved. They may
     * have taken any later message that fits. */
    struct pak_numbering wildcards;
    pak_ns_t *wildcard_starts; /* the earliest of each pattern */
};

PAK_DEFINE_ORDER(order_channels, half,
                 PAK_BY(sender) || PAK_BY(receiver) || PAK_BY(comm) || PAK_BY(tag))

static int order_halves(void const *left, void const *right)
{
    struct half const *const a = left;
    struct half const *const b = right;
    int order = order_channels(a, b);
    if (order)
        return order;
    order = PAK_ORDER(a->end.start, b->end.start);
    order = order ? order : PAK_ORDER(a->end.id, b->end.id);
    return a->backwards ? -order : order;
}

static bool is_receive(struct pak_row const *row)
{
    return row->role == PAK_ROLE_RECV || row->role == PAK_ROLE_IRECV;
}

static struct pak_key pattern(int64_t comm, int64_t peer, int64_t tag)
{
    return (struct pak_key){.numbers = {comm, peer < 0 ? -1 : peer, tag < 0 ? -1 : tag}};
}

static void note_wildcard(struct matcher *matcher, struct pak_row const *row, pak_ns_t start)
{
    if (!is_receive(row) || row->comm < 0 || (row->peer >= 0 && row->tag >= 0))
        return;
    struct pak_key const key = pattern(row->comm, row->peer, row->tag);
    size_t number = 0;
    bool const is_new = pak_number(&matcher->wildcards, &key, &number);
    if (is_new)
        matcher->wildcard_starts = pak_grow(matcher->wildcard_starts, number, sizeof start);
    if (is_new || start < matcher->wildcard_starts[number])
        matcher->wildcard_starts[number] = start;
}

static bool follows_wildcard(struct matcher const *matcher, struct pak_row const *row)
{
    struct pak_key const fitting[] = {pattern(row->comm, -1, row->tag),
                                      pattern(row->comm, row->peer, -1),
                                      pattern(row->comm, -1, -1)};
    for (size_t i = 0; i < PAK_COUNT_OF(fitting); i++) {
        size_t const number = pak_number_of(&matcher->wildcards, &fitting[i]);
        if (number < matcher->wildcards.count && matcher->wildcard_starts[number] <= row->tstart)
            return true;
    }
    return false;
}

static void add_message(struct matcher *matcher, struct pak_row const *row, struct timeline_end end)
{
    struct timeline_sources const *const sources = matcher->links->sources;
    struct timeline_source const *const own = end.source;
    struct timeline_source const *const peer = timeline_mpi_source(sources, row->peer);
    bool const receives = is_receive(row);
    matcher->links->wanted[TIMELINE_MESSAGE] += receives && timeline_in_window(sources, end.done);
    if (!peer || row->comm < 0 || row->tag < 0 ||
        !timeline_is_gap_free(matcher->links, own, end.start) ||
        (receives && follows_wildcard(matcher, row)))
        return;
    struct half const half = {.sender = receives ? peer->rank : own->rank,
                              .receiver = receives ? own->rank : peer->rank,
                              .comm = row->comm,
                              .tag = row->tag,
                              .backwards = timeline_range_of(matcher->links, own)->lacks_start ||
                                           timeline_range_of(matcher->links, peer)->lacks_start,
                              .end = end};
    pak_sorter_add(receives ? matcher->receives : matcher->sends, &half);
}

static void read_source(struct matcher *matcher, struct timeline_source const *source)
{
    struct pak_snapshot const *const snapshot = source->snapshot;
    for (size_t i = 0; i < snapshot->open_count; i++)
        note_wildcard(matcher, &snapshot->open[i],
                      pak_axis_time(snapshot, snapshot->open[i].tstart));

    struct pak_events events;
    timeline_reread(&events, matcher->links->sources, source);
    for (struct pak_slice slice; pak_events_next(&events, &slice);) {
        struct pak_row const *const row = &slice.row;
        struct timeline_end const end = timeline_end_of(source, &slice);
        if (!slice.is_unfinished)
            note_wildcard(matcher, row, row->tstart);
        if (is_receive(row) || pak_row_sends(row))
            add_message(matcher, row, end);
        else if (pak_row_is_collective(row) && !matcher->links->as_arrows && row->seq >= 0 &&
                 timeline_in_window(matcher->links->sources, end.start) &&
                 timeline_in_window(matcher->links->sources, end.done))
            pak_sorter_add(matcher->collectives,
                           &(struct half){.comm = row->comm, .tag = row->seq, .end = end});
    }
    pak_events_close(&events);
    pak_numbering_free(&matcher->wildcards);
}

/* PAK_NO_NUMBER unless the rank has finished and counted everything. */
static int64_t final_traffic(struct timeline_links const *links,
                             struct timeline_source const *source, int peer, bool sent)
{
    struct pak_snapshot const *const snapshot = source->snapshot;
    struct pak_read_totals const *const totals = &snapshot->comments.totals;
    if (snapshot->comments.status.state != PAK_STATE_FINISHED || totals->untotalled > 0 ||
        snapshot->open_count > snapshot->stack_count || timeline_range_of(links, source)->lacks_end)
        return PAK_NO_NUMBER;
    uint64_t count = 0;
    for (size_t i = 0; i < totals->peer_count; i++)
        if (totals->peers[i].rank == peer)
            count += (uint64_t)(sent ? totals->peers[i].sent : totals->peers[i].received);
    return (int64_t)count;
}

static bool all_arrived(struct timeline_links const *links, struct half const *send,
                        struct half const *receive)
{
    int64_t const sent = final_traffic(links, send->end.source, send->receiver, true);
    return sent > 0 && sent == final_traffic(links, receive->end.source, send->sender, false);
}

static void pair_messages(struct matcher const *matcher)
{
    struct half channel = {.sender = -1};
    bool is_sound = false;
    struct half const *send = NULL;
    struct half const *receive = NULL;
    while ((send = pak_sorter_peek(matcher->sends)) &&
           (receive = pak_sorter_peek(matcher->receives))) {
        int const order = order_channels(send, receive);
        if (order == 0) {
            if (order_channels(send, &channel) != 0)
                is_sound = !send->backwards || all_arrived(matcher->links, send, receive);
            channel = *send;
            /* Sizes that differ show that the two sides are out of step. */
            is_sound &= send->end.bytes < 0 || receive->end.bytes < 0 ||
                        send->end.bytes == receive->end.bytes;
            matcher->links->linked[TIMELINE_MESSAGE] +=
                is_sound &&
                timeline_links_join(matcher->links, TIMELINE_MESSAGE, &send->end, &receive->end);
        }
        if (order <= 0)
            pak_sorter_pop(matcher->sends);
        if (order >= 0)
            pak_sorter_pop(matcher->receives);
    }
}

static void mark_collectives(struct matcher const *matcher)
{
    struct half *calls = NULL;
    for (struct half const *next = pak_sorter_peek(matcher->collectives); next;) {
        size_t count = 0;
        do {
            *PAK_APPEND(calls, count) = *next;
            pak_sorter_pop(matcher->collectives);
        } while ((next = pak_sorter_peek(matcher->collectives)) && !order_channels(next, calls));
        struct pak_comm const *const comm = pak_comm_find(&matcher->links->comms, calls->comm);
        for (size_t i = 0; comm && comm->count == count && i < count; i++)
            pak_sorter_add(
                matcher->links->sorter,
                &(struct timeline_link){.end = calls[i].end, .kind = TIMELINE_COLLECTIVE});
    }
    free(calls);
}

void timeline_match_mpi(struct timeline_links *links)
{
    struct matcher matcher = {.links = links,
                              .sends = pak_sorter_new(sizeof(struct half), order_halves),
                              .receives = pak_sorter_new(sizeof(struct half), order_halves),
                              .collectives = pak_sorter_new(sizeof(struct half), order_halves)};
    struct timeline_sources const *const sources = links->sources;
    for (size_t i = 0; i < sources->count; i++)
        if (sources->items[i].has_mpi_calls)
            pak_events_expect(sources->selection->run, sources->items[i].snapshot);
    for (size_t i = 0; i < sources->count; i++)
        if (sources->items[i].has_mpi_calls)
            read_source(&matcher, &sources->items[i]);
    pak_run_end_walk(sources->selection->run);
    pair_messages(&matcher);
    if (!links->is_second_round)
        mark_collectives(&matcher);
    free(matcher.wildcard_starts);
    pak_sorter_free(matcher.sends);
    pak_sorter_free(matcher.receives);
    pak_sorter_free(matcher.collectives);
}
