/* A wait for the Nth transfer of a field depends on the ranks at the other end that have made
 * fewer than N. Dates play no part, as the two sides' may differ by a lag. */
#include "analysis/hang/edges.h"
#include "analysis/hang/peers.h"
#include "util/memory.h"

#include <stdlib.h>

struct newcomers {
    char const *component;
    struct hang_side const *side;
    size_t node;
};

struct builder {
    struct hang_graph *graph;
    struct hang_job const *job;
    size_t opaque;
    size_t anybody; /* goes on if any rank does */
    struct newcomers *newcomers;
    size_t newcomer_count;
};

static bool serves(struct hang_rank const *rank, char const *component)
{
    for (size_t i = 0; i < rank->pak_count; i++)
        if (rank->paks[i]->comments.header.component == component)
            return rank->fate != HANG_UNKNOWN;
    return false;
}

/* All of the side's first `count` ranks. Each node builds on the one before, so that waits
 * for different transfers share their edges. */
static size_t link_laggards(struct builder const *builder, struct hang_side *side, size_t count)
{
    for (; side->linked < count; side->linked++) {
        struct hang_tally *const tally = &side->tallies[side->linked];
        tally->node = hang_graph_add_node(builder->graph, HANG_ALL_OF);
        hang_graph_add_edge(builder->graph, tally->node, tally->rank);
        if (side->linked > 0)
            hang_graph_add_edge(builder->graph, tally->node, tally[-1].node);
    }
    return side->tallies[count - 1].node;
}

/* All of the peer's ranks that never used the field; 0 if there are none. */
static size_t link_newcomers(struct builder *builder, struct hang_peer const *peer)
{
    for (size_t i = 0; i < builder->newcomer_count; i++)
        if (builder->newcomers[i].component == peer->component &&
            builder->newcomers[i].side == peer->side)
            return builder->newcomers[i].node;

    struct hang_job const *const job = builder->job;
    bool *const has_used = pak_allocate(job->rank_count, sizeof *has_used);
    for (size_t i = 0; peer->side && i < peer->side->count; i++)
        has_used[peer->side->tallies[i].rank] = true;
    size_t node = 0;
    for (size_t i = 0; i < job->rank_count; i++) {
        struct hang_rank const *const rank = &job->ranks[i];
        /* One that closed without the field, while others used it, has no part in it. */
        if (has_used[i] || !serves(rank, peer->component) ||
            (peer->side && hang_rank_has_closed(rank)))
            continue;
        node = node ? node : hang_graph_add_node(builder->graph, HANG_ALL_OF);
        hang_graph_add_edge(builder->graph, node, i);
    }
    free(has_used);
    *PAK_APPEND(builder->newcomers, builder->newcomer_count) =
        (struct newcomers){peer->component, peer->side, node};
    return node;
}

/* A transfer that was made may still need its sender to call MPI again. */
static size_t link_done(struct builder const *builder, struct hang_side *side)
{
    if (!side->any_rank) {
        side->any_rank = hang_graph_add_node(builder->graph, HANG_ANY_OF);
        hang_graph_add_edge(builder->graph, side->any_rank, builder->opaque);
        for (size_t i = 0; i < side->count; i++)
            hang_graph_add_edge(builder->graph, side->any_rank, side->tallies[i].rank);
    }
    return side->any_rank;
}

static struct hang_cause blank_cause(struct builder const *builder,
                                     struct hang_awaited_transfer const *question)
{
    return (struct hang_cause){.kind = HANG_NO_PEER,
                               .node = builder->anybody,
                               .peer_puts = !question->port.puts,
                               .field = question->port.field,
                               .date = "",
                               .needed = question->needed};
}

static struct hang_cause ask_peer(struct builder *builder,
                                  struct hang_awaited_transfer const *question,
                                  struct hang_peer const *peer)
{
    struct hang_cause cause = blank_cause(builder, question);
    cause.component = peer->component;
    cause.field = peer->field;
    struct hang_side *const side = peer->side;
    size_t const lagging = side ? hang_side_count_below(side, question->needed) : 0;

    /* After the first transfer, a rank that never used the field is one that never does. */
    bool const is_first = lagging == 0 && (question->needed == 1 || !side);
    size_t const newcomers = is_first ? link_newcomers(builder, peer) : 0;
    if (newcomers) {
        cause.node = newcomers;
        cause.kind = HANG_PEERS_LAG;
    } else if (side) {
        cause.kind = lagging > 0 ? HANG_PEERS_LAG : HANG_PEERS_ARE_DONE;
        cause.node = lagging > 0 ? link_laggards(builder, side, lagging) : link_done(builder, side);
        cause.done = side->tallies[0].transfers;
        cause.date = side->tallies[0].date;
    }
    return cause;
}

/* Declared peers are all needed. Of namesakes, only those that fit best are kept, and as
 * any of them may be the real one, any of them releases the wait. */
static struct hang_cause answer(struct builder *builder, struct hang_transfer_counts const *ledger,
                                struct hang_awaited_transfer const *question)
{
    struct hang_peers const peers = hang_peers_find(ledger, question);
    enum hang_fit best = HANG_FIT_UNUSED;
    for (size_t i = 0; i < peers.count; i++)
        best = peers.items[i].fit > best ? peers.items[i].fit : best;

    struct hang_cause result = blank_cause(builder, question);
    size_t const node =
        hang_graph_add_node(builder->graph, peers.are_declared ? HANG_ALL_OF : HANG_ANY_OF);
    size_t kept = 0;
    for (size_t i = 0; i < peers.count; i++) {
        struct hang_peer const *const peer = &peers.items[i];
        bool const is_owing = peers.are_declared && peer->fit != HANG_FIT_DONE;
        if (peer->fit != best && !is_owing)
            continue;
        struct hang_cause const cause = ask_peer(builder, question, peer);
        hang_graph_add_edge(builder->graph, node, cause.node);
        if (kept++ == 0 || (cause.kind == HANG_PEERS_LAG && result.kind != HANG_PEERS_LAG))
            result = cause;
    }
    if (kept > 0)
        result.node = node;
    result.is_ambiguous = kept > 1 && !peers.are_declared;
    free(peers.items);
    return result;
}

void hang_add_exchange_edges(struct hang_graph *graph, struct hang_job const *job,
                             struct hang_waits *waits)
{
    size_t count = 0;
    struct hang_awaited_transfer *const questions = hang_questions(job, waits, &count);
    if (count == 0) {
        free(questions);
        return;
    }
    struct builder builder = {
        .graph = graph, .job = job, .opaque = hang_graph_add_node(graph, HANG_OPAQUE)};
    builder.anybody = hang_graph_add_node(graph, HANG_ANY_OF);
    hang_graph_add_edge(graph, builder.anybody, builder.opaque);
    for (size_t i = 0; i < job->rank_count; i++)
        hang_graph_add_edge(graph, builder.anybody, i);

    struct hang_transfer_counts ledger = hang_transfer_counts_new(job, waits);
    for (size_t i = 0; i < count; i++) {
        bool const is_repeat = i > 0 && hang_questions_equal(&questions[i - 1], &questions[i]);
        questions[i].wait->cause =
            is_repeat ? questions[i - 1].wait->cause : answer(&builder, &ledger, &questions[i]);
    }
    free(builder.newcomers);
    hang_transfer_counts_free(&ledger);
    free(questions);
}
