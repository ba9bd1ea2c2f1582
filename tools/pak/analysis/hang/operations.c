#include "analysis/hang/operations.h"

#include "analysis/hang/locks.h"
#include "analysis/hang/senders.h"
#include "util/memory.h"

#include <stdlib.h>

/* What all waits on one communicator or window share. A node is 0 until it is made. */
struct hang_comm_nodes {
    struct hang_chain late[2]; /* for any [0] or all [1] of its first members */
    size_t senders[2];         /* for each of an intercommunicator's groups */
    size_t entrants;
    struct hang_locks locks;
};

static struct hang_comm_nodes *nodes_of(struct hang_linker const *linker,
                                        struct pak_comm const *comm)
{
    return &linker->comm_nodes[comm - linker->comms.items];
}

struct hang_linker hang_linker_new(struct hang_graph *graph, struct hang_job const *job,
                                   struct hang_waits const *waits)
{
    struct hang_linker linker = {.graph = graph,
                                 .job = job,
                                 .waits = waits,
                                 .messages = hang_messages_new(job, waits),
                                 .comms = hang_comms_new(job, waits),
                                 .anybody = hang_graph_add_unsure(graph)};
    linker.comm_nodes = pak_allocate(linker.comms.count, sizeof *linker.comm_nodes);
    for (size_t i = 0; i < job->rank_count; i++)
        hang_graph_add_edge(graph, linker.anybody, i);
    return linker;
}

void hang_linker_free(struct hang_linker *linker)
{
    for (size_t i = 0; i < linker->comms.count; i++) {
        free(linker->comm_nodes[i].late[0].nodes);
        free(linker->comm_nodes[i].late[1].nodes);
        free(linker->comm_nodes[i].locks.items);
    }
    free(linker->comm_nodes);
    pak_comms_free(&linker->comms);
    hang_messages_free(&linker->messages);
}

static struct hang_operation link_unknown(struct hang_linker const *linker,
                                          struct pak_row const *row, enum hang_obstacle obstacle)
{
    return (struct hang_operation){row, obstacle, linker->anybody};
}

static struct hang_operation link_peer(struct hang_linker const *linker, struct pak_row const *row)
{
    struct hang_rank const *const peer = hang_job_find_rank(linker->job, row->peer);
    if (!peer || !hang_shows_mpi(peer))
        return link_unknown(linker, row, row->peer < 0 ? HANG_UNTRACKED : HANG_UNSEEN_PEER);
    return (struct hang_operation){row, HANG_NAMED_PEER, (size_t)(peer - linker->job->ranks)};
}

static struct hang_operation link_transfer(struct hang_linker const *linker,
                                           struct pak_row const *row, size_t partner)
{
    size_t const node = hang_graph_add_unsure(linker->graph);
    hang_graph_add_edge(linker->graph, node, partner);
    return (struct hang_operation){row, HANG_SLOW_TRANSFER, node};
}

static struct hang_operation link_any_sender(struct hang_linker const *linker, size_t rank,
                                             struct pak_row const *row)
{
    struct hang_rank const *const ranks = linker->job->ranks;
    struct pak_comm *const comm = pak_comm_find(&linker->comms, row->comm);
    struct pak_read_comm const *const own =
        pak_totals_comm(&ranks[rank].preloaded->comments.totals, row->comm);
    bool const is_inter = own && own->remote_size > 0;
    if (!comm || !own || (is_inter && own->remote_members.count == 0))
        return link_unknown(linker, row, HANG_UNTRACKED);

    bool const first_is_remote =
        is_inter &&
        pak_rank_list_find(&own->remote_members, ranks[comm->members[0].process].world_rank) >= 0;
    size_t *const node = &nodes_of(linker, comm)->senders[first_is_remote];
    if (!*node)
        *node = hang_link_senders(linker, comm, own);
    return (struct hang_operation){row, HANG_ANY_SENDER, *node};
}

/* A request that nobody waits for moves on only while its rank is inside MPI. */
static struct hang_operation link_message(struct hang_linker const *linker, size_t rank,
                                          struct pak_row const *row)
{
    struct hang_route const route = hang_route_of(&linker->job->ranks[rank], row);
    struct hang_message const *partner = hang_find_partner(&linker->messages, route, row);
    if (partner)
        return link_transfer(linker, row, partner->rank);
    if (pak_row_receives(row) && hang_is_sent(&linker->messages, route, row))
        return link_unknown(linker, row, HANG_MESSAGE_IS_SENT);
    partner = hang_find_idle_partner(&linker->messages, route, row);
    if (partner && hang_waiting_call(linker->waits, partner->rank) &&
        !hang_is_gone(linker->job, linker->waits, partner->rank))
        return link_transfer(linker, row, partner->rank);
    return row->peer == PAK_WILDCARD ? link_any_sender(linker, rank, row) : link_peer(linker, row);
}

static size_t link_late(struct hang_linker const *linker, struct pak_comm const *comm, size_t count,
                        bool needs_all)
{
    struct hang_graph *const graph = linker->graph;
    struct hang_chain *const chain = &nodes_of(linker, comm)->late[needs_all];
    while (chain->count < count) {
        hang_chain_extend(graph, chain, needs_all ? HANG_ALL_OF : HANG_ANY_OF,
                          comm->members[chain->count].process);
        if (chain->count == 1 && !needs_all && comm->has_unseen_members)
            hang_graph_add_edge(graph, chain->nodes[0], hang_graph_add_node(graph, HANG_OPAQUE));
    }
    return chain->nodes[count - 1];
}

/* Whom a collective cannot finish without. MPI may make it wait for others too, or not. */
enum need { ALL_MEMBERS, SOME_MEMBERS, THE_ROOT };

static enum need need_of(struct pak_comm const *comm, struct pak_row const *row, int world_rank)
{
    bool const is_root = row->peer == world_rank;
    bool const is_inter = comm->members[0].entry->remote_size > 0;
    switch (pak_row_traits(row)->kind) {
    case PAK_KIND_BCAST:
    case PAK_KIND_SCATTER:
    case PAK_KIND_SCATTERV:
        return is_root ? SOME_MEMBERS : THE_ROOT;
    case PAK_KIND_REDUCE:
    case PAK_KIND_GATHER:
    case PAK_KIND_GATHERV:
        return is_inter || (row->peer >= 0 && !is_root) ? SOME_MEMBERS : ALL_MEMBERS;
    case PAK_KIND_SCAN:
    case PAK_KIND_EXSCAN:
    case PAK_KIND_NEIGHBOR:
        return SOME_MEMBERS;
    default:
        return is_inter ? SOME_MEMBERS : ALL_MEMBERS;
    }
}

static size_t link_needed(struct hang_linker const *linker, size_t rank, struct pak_comm *comm,
                          struct pak_row const *row, size_t late)
{
    enum need const need = need_of(comm, row, linker->job->ranks[rank].world_rank);
    struct hang_operation const root = link_peer(linker, row);
    if (need == THE_ROOT && root.obstacle == HANG_NAMED_PEER &&
        hang_member_is_late(linker->job, linker->waits, root.node, row->comm, row->seq))
        return root.node;
    return link_late(linker, comm, late, need == ALL_MEMBERS);
}

static struct hang_operation link_collective(struct hang_linker const *linker, size_t rank,
                                             struct pak_row const *row)
{
    struct pak_comm *const comm = pak_comm_find(&linker->comms, row->comm);
    if (!comm || row->seq < 0)
        return link_unknown(linker, row, HANG_UNTRACKED);
    size_t const late = hang_comm_count_late(comm, row->seq);
    if (late > 0)
        return (struct hang_operation){row, HANG_LATE_MEMBERS,
                                       link_needed(linker, rank, comm, row, late)};
    if (comm->has_unseen_members)
        return link_unknown(linker, row, HANG_UNSEEN_PEER);
    /* A call that makes a communicator through a leader also waits for ranks outside its own. */
    if (pak_row_traits(row)->created && pak_row_traits(row)->peer)
        return link_unknown(linker, row, HANG_UNTRACKED);
    struct hang_comm_nodes *const nodes = nodes_of(linker, comm);
    if (!nodes->entrants) {
        nodes->entrants = hang_graph_add_unsure(linker->graph);
        for (size_t i = 0; i < comm->count; i++)
            hang_graph_add_edge(linker->graph, nodes->entrants, comm->members[i].process);
    }
    return (struct hang_operation){row, HANG_ALL_ENTERED, nodes->entrants};
}

/* The target of a lock has only to be inside MPI. MPI may put off taking the lock until a
 * flush or the unlock, so those can wait for its holder too. */
static struct hang_operation link_passive(struct hang_linker const *linker, size_t rank,
                                          struct pak_row const *row)
{
    struct pak_comm *const window = pak_comm_find(&linker->comms, row->comm);
    if (!window)
        return link_unknown(linker, row, HANG_UNTRACKED);
    size_t const holders =
        hang_link_lock_holders(linker, &nodes_of(linker, window)->locks, window, rank, row);
    if (holders)
        return (struct hang_operation){row, HANG_LOCK_HOLDERS, holders};

    struct hang_operation const target = link_peer(linker, row);
    if (target.obstacle == HANG_NAMED_PEER && hang_waiting_call(linker->waits, target.node))
        return link_unknown(linker, row, HANG_UNTRACKED);
    return target;
}

static struct hang_operation link_sync(struct hang_linker const *linker, size_t rank,
                                       struct pak_row const *row)
{
    if (pak_call_is(row, PAK_KIND_LOCK) || pak_call_is(row, PAK_KIND_UNLOCK) ||
        pak_call_is(row, PAK_KIND_FLUSH))
        return link_passive(linker, rank, row);
    struct hang_operation const operation = link_peer(linker, row);
    struct pak_row const *const other = operation.obstacle == HANG_NAMED_PEER
                                            ? hang_waiting_call(linker->waits, operation.node)
                                            : NULL;
    bool const is_paired =
        other && other->comm == row->comm &&
        ((pak_call_is(row, PAK_KIND_END_EXPOSURE) && pak_call_is(other, PAK_KIND_END_ACCESS)) ||
         (pak_call_is(other, PAK_KIND_END_EXPOSURE) && pak_call_is(row, PAK_KIND_END_ACCESS)));
    return is_paired ? link_transfer(linker, row, operation.node) : operation;
}

struct hang_operation hang_link_operation(struct hang_linker const *linker, size_t rank,
                                          struct pak_row const *row)
{
    if (pak_row_sends(row) || pak_row_receives(row))
        return link_message(linker, rank, row);
    if (pak_row_is_collective(row))
        return link_collective(linker, rank, row);
    if (row->role == PAK_ROLE_SYNC || pak_call_is(row, PAK_KIND_END_EXPOSURE))
        return link_sync(linker, rank, row);
    return link_unknown(linker, row, HANG_UNTRACKED);
}
