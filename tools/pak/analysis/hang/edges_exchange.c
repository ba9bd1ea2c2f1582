/* A wait for the Nth transfer of a field depends on the ranks at the other end that have made
 * fewer than N. Dates play no part, as the two sides' may differ by a lag. */
#include "analysis/hang/awaited_transfer.h"
#include "analysis/hang/edges.h"
#include "analysis/hang/transfer_counts.h"
#include "util/memory.h"

#include <stdlib.h>

/* How well a peer's counts show that it holds up the wait, from worst to best. */
enum fit {
    FIT_UNUSED, /* it never used the field */
    FIT_DONE,   /* all its ranks have made the awaited transfer */
    FIT_BEHIND, /* they lack earlier ones too, so the counts may not correspond */
    FIT_NEXT    /* for some of them the awaited transfer is the next */
};

struct candidate {
    struct pak_peer const *peer;
    struct hang_side const *side; /* NULL if unused */
    enum fit fit;
};

/* The nodes shared by all waits for one side, or for one component that never used the field. A
 * node is 0 until it is made. */
struct shared_nodes {
    struct hang_chain laggards;
    size_t any_rank;
    size_t newcomers;
    bool has_sought_newcomers;
};

struct builder {
    struct hang_graph *graph;
    struct hang_job const *job;
    struct hang_transfer_counts counts;
    size_t anybody; /* goes on if any rank does */
    struct pak_numbering shared_keys;
    struct shared_nodes *shared;
};

static enum fit fit_of(struct hang_side const *side, int64_t needed)
{
    if (side->count == 0)
        return FIT_UNUSED;
    if (side->tallies[0].transfers >= needed)
        return FIT_DONE;
    return side->tallies[side->count - 1].transfers >= needed - 1 ? FIT_NEXT : FIT_BEHIND;
}

/* A component may put one field to several targets, each at its own pace. The put that serves this
 * waiter has made at least as many transfers as it, so here FIT_DONE beats FIT_BEHIND. */
static struct candidate likeliest_side(struct builder const *builder, struct pak_peers const *peers,
                                       size_t index, int64_t needed)
{
    struct pak_peer const *const peer = &peers->items[index];
    static int const likelihood[] = {[FIT_BEHIND] = 1, [FIT_DONE] = 2, [FIT_NEXT] = 3};
    struct candidate best = {peer, NULL, FIT_UNUSED};
    for (size_t i = 0; i < peer->count; i++) {
        struct hang_side const *const side =
            &builder->counts.sides[peers->endpoints[peer->first + i]];
        if (likelihood[fit_of(side, needed)] > likelihood[best.fit])
            best = (struct candidate){peer, side, fit_of(side, needed)};
    }
    return best;
}

static struct shared_nodes *shared_by(struct builder *builder, struct candidate const *candidate)
{
    struct pak_key const key = {{candidate->peer->component},
                                {candidate->side ? candidate->side - builder->counts.sides : -1}};
    size_t number = 0;
    if (pak_number(&builder->shared_keys, &key, &number))
        builder->shared = pak_grow(builder->shared, number, sizeof *builder->shared);
    return &builder->shared[number];
}

static bool serves(struct hang_rank const *rank, char const *component)
{
    for (size_t i = 0; i < rank->pak_count; i++)
        if (rank->paks[i]->comments.header.component == component)
            return rank->fate != HANG_UNKNOWN;
    return false;
}

/* Returns a node for all of the peer's ranks that never used the field; 0 if there are none. */
static size_t link_newcomers(struct builder const *builder, struct candidate const *candidate)
{
    struct hang_job const *const job = builder->job;
    struct hang_side const *const side = candidate->side;
    bool *const has_used = pak_allocate(job->rank_count, sizeof *has_used);
    for (size_t i = 0; side && i < side->count; i++)
        has_used[side->tallies[i].rank] = true;
    size_t node = 0;
    for (size_t i = 0; i < job->rank_count; i++) {
        struct hang_rank const *const rank = &job->ranks[i];
        /* A rank that closed without using the field, while others used it, is not needed. */
        if (has_used[i] || !serves(rank, candidate->peer->component) ||
            (side && hang_rank_has_closed(rank)))
            continue;
        node = node ? node : hang_graph_add_node(builder->graph, HANG_ALL_OF);
        hang_graph_add_edge(builder->graph, node, i);
    }
    free(has_used);
    return node;
}

/* Returns a node for the side's first `lagging` ranks. If none lags, the transfer may still need
 * any of them to call MPI again. */
static size_t link_side(struct hang_graph *graph, struct shared_nodes *shared,
                        struct hang_side const *side, size_t lagging)
{
    while (shared->laggards.count < lagging)
        hang_chain_extend(graph, &shared->laggards, HANG_ALL_OF,
                          side->tallies[shared->laggards.count].rank);
    if (lagging > 0)
        return shared->laggards.nodes[lagging - 1];
    if (!shared->any_rank) {
        shared->any_rank = hang_graph_add_unsure(graph);
        for (size_t i = 0; i < side->count; i++)
            hang_graph_add_edge(graph, shared->any_rank, side->tallies[i].rank);
    }
    return shared->any_rank;
}

/* Fills in a cause that has no peer yet. */
static struct hang_cause link_peer(struct builder *builder, struct hang_cause cause,
                                   struct candidate const *candidate)
{
    struct shared_nodes *const shared = shared_by(builder, candidate);
    struct hang_side const *const side = candidate->side;
    size_t const lagging = side ? hang_side_count_below(side, cause.needed) : 0;
    /* After the first transfer, a rank that has not used the field is assumed never to use it. */
    bool const is_first = lagging == 0 && (cause.needed == 1 || !side);
    if (is_first && !shared->has_sought_newcomers)
        shared->newcomers = link_newcomers(builder, candidate);
    shared->has_sought_newcomers |= is_first;

    cause.component = candidate->peer->component;
    cause.field = candidate->peer->field;
    if (pak_is_from_coupler(candidate->peer->declared))
        cause.coupling = *candidate->peer->declared;
    if (is_first && shared->newcomers) {
        cause.kind = HANG_PEERS_LAG;
        cause.node = shared->newcomers;
    } else if (side) {
        cause.kind = lagging > 0 ? HANG_PEERS_LAG : HANG_PEERS_ARE_DONE;
        cause.node = link_side(builder->graph, shared, side, lagging);
        cause.done = side->tallies[0].transfers;
        cause.date = side->tallies[0].date;
    }
    return cause;
}

/* A field's name alone is no evidence against ranks without usable files, against the waiter's own
 * component if the waiter both puts and gets the field, or against a further target of a declared
 * put if another component may be that target's source. */
static bool is_plausible(struct pak_peers const *peers, struct candidate const *candidate,
                         struct hang_awaited_transfer const *awaited)
{
    if (candidate->peer->declared)
        return true;
    return candidate->side && (!peers->items[0].declared || peers->is_sole_source) &&
           !(awaited->does_both && candidate->peer->component == awaited->own.component);
}

/* Declared peers are all needed. Of those found by name, only the ones that fit best are kept, and
 * as any of them may be the real one, any of them releases the wait. */
static struct hang_cause find_cause(struct builder *builder,
                                    struct hang_awaited_transfer const *awaited)
{
    struct pak_peers peers = pak_peers_find(&builder->counts.couplings, awaited->own);
    enum fit best = FIT_UNUSED;
    for (size_t i = 0; i < peers.count; i++) {
        struct candidate const candidate = likeliest_side(builder, &peers, i, awaited->number);
        if (is_plausible(&peers, &candidate, awaited) && candidate.fit > best)
            best = candidate.fit;
    }

    struct hang_cause const no_peer = {.kind = HANG_NO_PEER,
                                       .node = builder->anybody,
                                       .peer_puts = !awaited->own.puts,
                                       .field = awaited->own.field,
                                       .date = "",
                                       .needed = awaited->number};
    struct hang_cause result = no_peer;
    size_t const all = hang_graph_add_node(builder->graph, HANG_ALL_OF);
    size_t const any = hang_graph_add_node(builder->graph, HANG_ANY_OF);
    size_t by_name = 0;
    size_t lagging = 0;
    for (size_t i = 0; i < peers.count; i++) {
        bool const is_declared = peers.items[i].declared;
        struct candidate const candidate = likeliest_side(builder, &peers, i, awaited->number);
        if (!is_plausible(&peers, &candidate, awaited) ||
            (candidate.fit != best && !(is_declared && candidate.fit != FIT_DONE)))
            continue;
        struct hang_cause const cause = link_peer(builder, no_peer, &candidate);
        hang_graph_add_edge(builder->graph, is_declared ? all : any, cause.node);
        by_name += !is_declared;
        lagging += cause.kind == HANG_PEERS_LAG;
        if (!result.component || (cause.kind == HANG_PEERS_LAG && result.kind != HANG_PEERS_LAG))
            result = cause;
    }
    if (by_name > 0)
        hang_graph_add_edge(builder->graph, all, any);
    result.node = result.component ? all : result.node;
    result.is_ambiguous = by_name > 1;
    result.has_further_peers = lagging > 1;
    pak_peers_free(&peers);
    return result;
}

/* A coupler sends the fields of one entry together, so a get also waits for the others' puts. */
static struct hang_cause find_cause_in_entry(struct builder *builder,
                                             struct hang_awaited_transfer awaited)
{
    struct hang_cause const own = find_cause(builder, &awaited);
    if (own.kind != HANG_PEERS_ARE_DONE || awaited.own.puts || !own.coupling.end)
        return own;
    for (size_t next = 0; (awaited.own.field = pak_next_field_of_entry(&builder->counts.couplings,
                                                                       &own.coupling, &next));) {
        struct hang_cause const other = find_cause(builder, &awaited);
        if (other.kind == HANG_PEERS_LAG)
            return other;
    }
    return own;
}

static bool is_stuck_exchange(struct hang_wait const *wait)
{
    return wait->is_stuck && pak_waits_for_transfer(wait->row->type);
}

void hang_add_exchange_edges(struct hang_graph *graph, struct hang_job const *job,
                             struct hang_waits *waits)
{
    size_t first = 0;
    while (first < waits->count && !is_stuck_exchange(&waits->items[first]))
        first++;
    if (first == waits->count)
        return;

    struct builder builder = {graph, job, hang_transfer_counts_new(job),
                              .anybody = hang_graph_add_unsure(graph)};
    for (size_t i = 0; i < job->rank_count; i++)
        hang_graph_add_edge(graph, builder.anybody, i);

    /* Waits for the same transfer share one cause. */
    struct pak_numbering known = {0};
    struct hang_cause *const causes = pak_allocate(waits->count, sizeof *causes);
    for (size_t i = first; i < waits->count; i++) {
        if (!is_stuck_exchange(&waits->items[i]))
            continue;
        struct hang_awaited_transfer const awaited =
            hang_awaited_transfer_of(job, &waits->items[i]);
        struct pak_key const key = {
            {awaited.own.field, awaited.own.component},
            {awaited.number, awaited.own.put_idx, 2 * awaited.own.puts + awaited.does_both}};
        size_t number = 0;
        if (pak_number(&known, &key, &number))
            causes[number] = find_cause_in_entry(&builder, awaited);
        waits->items[i].cause = causes[number];
    }
    free(causes);
    pak_numbering_free(&known);
    for (size_t i = 0; i < builder.shared_keys.count; i++)
        free(builder.shared[i].laggards.nodes);
    free(builder.shared);
    pak_numbering_free(&builder.shared_keys);
    hang_transfer_counts_free(&builder.counts);
}
