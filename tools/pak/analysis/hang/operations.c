#include "analysis/hang/operations.h"

#include "util/text.h"

/* Goes on if one of its targets does, but is never held against them. */
static size_t add_excuse(struct hang_linker const *linker)
{
    size_t const node = hang_graph_add_node(linker->graph, HANG_ANY_OF);
    hang_graph_add_edge(linker->graph, node, linker->opaque);
    return node;
}

struct hang_linker hang_linker_new(struct hang_graph *graph, struct hang_job const *job,
                                   struct hang_waits const *waits)
{
    struct hang_linker linker = {.graph = graph,
                                 .job = job,
                                 .waits = waits,
                                 .messages = hang_messages_new(job, waits),
                                 .comms = hang_comms_new(job, waits),
                                 .opaque = hang_graph_add_node(graph, HANG_OPAQUE)};
    linker.anybody = add_excuse(&linker);
    for (size_t i = 0; i < job->rank_count; i++)
        hang_graph_add_edge(graph, linker.anybody, i);
    return linker;
}

void hang_linker_free(struct hang_linker *linker)
{
    hang_comms_free(&linker->comms);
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
    size_t const node = add_excuse(linker);
    hang_graph_add_edge(linker->graph, node, partner);
    return (struct hang_operation){row, HANG_SLOW_TRANSFER, node};
}

/* The receiver is among the senders, which lets all share one node. That releases it only
 * if another of its threads goes on. */
static struct hang_operation link_any_sender(struct hang_linker const *linker, size_t rank,
                                             struct pak_row const *row)
{
    struct hang_rank const *const ranks = linker->job->ranks;
    struct hang_comm *const comm = hang_comms_find(&linker->comms, row->comm);
    struct pak_read_comm const *const own =
        pak_totals_comm(&ranks[rank].preloaded->comments.totals, row->comm);
    bool const is_inter = own && own->remote_size > 0;
    if (!comm || !own || (is_inter && own->remote_members.count == 0))
        return link_unknown(linker, row, HANG_UNTRACKED);

    struct pak_rank_list const *const remote = &own->remote_members;
    size_t *const node =
        &comm->senders[is_inter &&
                       pak_rank_list_find(remote, ranks[comm->seats[0].rank].world_rank) >= 0];
    if (!*node) {
        *node = hang_graph_add_node(linker->graph, HANG_ANY_OF);
        int64_t unseen = is_inter ? own->remote_size : own->size;
        for (size_t i = 0; i < comm->count; i++) {
            if (is_inter && pak_rank_list_find(remote, ranks[comm->seats[i].rank].world_rank) < 0)
                continue;
            hang_graph_add_edge(linker->graph, *node, comm->seats[i].rank);
            unseen -= unseen > 0;
        }
        if (unseen != 0)
            hang_graph_add_edge(linker->graph, *node, linker->anybody);
    }
    return (struct hang_operation){row, HANG_ANY_SENDER, *node};
}

static struct hang_operation link_message(struct hang_linker const *linker, size_t rank,
                                          struct pak_row const *row)
{
    struct hang_message const *const partner =
        hang_find_partner(&linker->messages, hang_route_of(&linker->job->ranks[rank], row), row);
    if (partner)
        return link_transfer(linker, row, partner->rank);
    return row->peer == PAK_WILDCARD ? link_any_sender(linker, rank, row) : link_peer(linker, row);
}

/* Each seat's node builds on the one before, so that all collectives share their edges. */
static size_t link_late(struct hang_linker const *linker, struct hang_comm *comm, size_t count,
                        bool needs_all)
{
    for (size_t *const linked = &comm->linked[needs_all]; *linked < count; ++*linked) {
        struct hang_seat *const seat = &comm->seats[*linked];
        size_t const node =
            hang_graph_add_node(linker->graph, needs_all ? HANG_ALL_OF : HANG_ANY_OF);
        seat->nodes[needs_all] = node;
        hang_graph_add_edge(linker->graph, node, seat->rank);
        if (*linked > 0)
            hang_graph_add_edge(linker->graph, node, seat[-1].nodes[needs_all]);
        else if (!needs_all && comm->has_unseen_members)
            hang_graph_add_edge(linker->graph, node, linker->opaque);
    }
    return comm->seats[count - 1].nodes[needs_all];
}

/* Whom a collective cannot finish without. MPI may make it wait for others too, or not. */
enum need { ALL_MEMBERS, SOME_MEMBERS, THE_ROOT };

static enum need need_of(struct hang_comm const *comm, struct pak_row const *row, int world_rank)
{
    bool const is_root = row->peer == world_rank;
    bool const is_inter = comm->seats[0].entry->remote_size > 0;
    if (hang_call_is(row, "MPI_Bcast") || hang_call_is(row, "MPI_Ibcast") ||
        hang_call_is(row, "MPI_Scatter") || hang_call_is(row, "MPI_Iscatter"))
        return is_root ? SOME_MEMBERS : THE_ROOT;
    char const *const name = row->name.text;
    bool const is_leaf =
        row->peer >= 0 && !is_root && (strcasestr(name, "gather") || strcasestr(name, "reduce"));
    return is_inter || is_leaf || strcasestr(name, "scan") || strcasestr(name, "neighbor")
               ? SOME_MEMBERS
               : ALL_MEMBERS;
}

static size_t link_needed(struct hang_linker const *linker, size_t rank, struct hang_comm *comm,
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
    struct hang_comm *const comm = hang_comms_find(&linker->comms, row->comm);
    if (!comm || row->seq < 0)
        return link_unknown(linker, row, HANG_UNTRACKED);
    size_t const late = hang_comm_count_late(comm, row->seq);
    if (late > 0)
        return (struct hang_operation){row, HANG_LATE_MEMBERS,
                                       link_needed(linker, rank, comm, row, late)};
    if (comm->has_unseen_members)
        return link_unknown(linker, row, HANG_UNSEEN_PEER);
    /* These also wait for ranks outside the communicator. */
    if (hang_call_is(row, "MPI_Intercomm_create") || hang_call_is(row, "MPI_Comm_accept") ||
        hang_call_is(row, "MPI_Comm_connect") || hang_call_is(row, "MPI_Comm_spawn"))
        return link_unknown(linker, row, HANG_UNTRACKED);
    if (!comm->entrants) {
        comm->entrants = add_excuse(linker);
        for (size_t i = 0; i < comm->count; i++)
            hang_graph_add_edge(linker->graph, comm->entrants, comm->seats[i].rank);
    }
    return (struct hang_operation){row, HANG_ALL_ENTERED, comm->entrants};
}

/* On whichever window: the totals do not tell them apart. */
static bool holds_lock(struct hang_rank const *rank)
{
    struct pak_read_totals const *const totals = &rank->preloaded->comments.totals;
    int64_t locks = 0;
    int64_t unlocks = 0;
    for (size_t i = 0; i < totals->function_count; i++) {
        struct pak_read_function const *const function = &totals->functions[i];
        if (pak_starts_with(function->name, "MPI_Win_lock"))
            locks = pak_bounded(locks + pak_bounded(function->calls));
        else if (pak_starts_with(function->name, "MPI_Win_unlock"))
            unlocks = pak_bounded(unlocks + pak_bounded(function->calls));
    }
    return locks > unlocks;
}

static void link_lock_holders(struct hang_linker const *linker, struct hang_comm *window)
{
    window->lock_holders = hang_graph_add_node(linker->graph, HANG_ANY_OF);
    for (size_t i = 0; i < window->count; i++) {
        if (!holds_lock(&linker->job->ranks[window->seats[i].rank]))
            continue;
        hang_graph_add_edge(linker->graph, window->lock_holders, window->seats[i].rank);
        window->lock_holder_count++;
    }
    if (window->has_unseen_members)
        hang_graph_add_edge(linker->graph, window->lock_holders, linker->anybody);
}

/* The innermost MPI call in which a thread of the rank waits, or NULL. */
static struct pak_row const *waiting_call(struct hang_waits const *waits, size_t rank)
{
    for (size_t i = waits->first[rank]; i < waits->first[rank + 1]; i++)
        if (hang_row_is_mpi(waits->items[i].row))
            return waits->items[i].row;
    return NULL;
}

/* The target of a lock has only to be inside MPI. MPI may put off taking the lock until a
 * flush or the unlock, so those can wait for its holder too. */
static struct hang_operation link_passive(struct hang_linker const *linker, size_t rank,
                                          struct pak_row const *row)
{
    struct hang_comm *const window = hang_comms_find(&linker->comms, row->comm);
    if (!window)
        return link_unknown(linker, row, HANG_UNTRACKED);
    if (!window->lock_holders)
        link_lock_holders(linker, window);
    bool const is_contended = window->lock_holder_count > holds_lock(&linker->job->ranks[rank]);
    if (is_contended && hang_call_is(row, "MPI_Win_lock"))
        return (struct hang_operation){row, HANG_LOCK_HOLDERS, window->lock_holders};

    struct hang_operation const target = link_peer(linker, row);
    if (target.obstacle == HANG_NAMED_PEER && waiting_call(linker->waits, target.node))
        return link_unknown(linker, row, HANG_UNTRACKED);
    return target;
}

static bool ends_exposure(struct pak_row const *row)
{
    return hang_call_is(row, "MPI_Win_wait") || hang_call_is(row, "MPI_Win_test");
}

static struct hang_operation link_sync(struct hang_linker const *linker, size_t rank,
                                       struct pak_row const *row)
{
    if (hang_call_is(row, "MPI_Win_lock") || hang_call_is(row, "MPI_Win_unlock") ||
        hang_call_is(row, "MPI_Win_flush"))
        return link_passive(linker, rank, row);
    struct hang_operation const operation = link_peer(linker, row);
    struct pak_row const *const other =
        operation.obstacle == HANG_NAMED_PEER ? waiting_call(linker->waits, operation.node) : NULL;
    bool const is_paired = other && other->comm == row->comm &&
                           ((ends_exposure(row) && hang_call_is(other, "MPI_Win_complete")) ||
                            (ends_exposure(other) && hang_call_is(row, "MPI_Win_complete")));
    return is_paired ? link_transfer(linker, row, operation.node) : operation;
}

struct hang_operation hang_link_operation(struct hang_linker const *linker, size_t rank,
                                          struct pak_row const *row)
{
    if (hang_row_sends(row) || hang_row_receives(row))
        return link_message(linker, rank, row);
    if (hang_row_is_collective(row))
        return link_collective(linker, rank, row);
    if (row->role == PAK_ROLE_SYNC || hang_call_is(row, "MPI_Win_test"))
        return link_sync(linker, rank, row);
    return link_unknown(linker, row, HANG_UNTRACKED);
}
