#include "analysis/hang/senders.h"

#include "util/memory.h"
#include "util/sort.h"

#include <stdlib.h>

enum place { HAS_MOVED_ON, WAITS_FOR_MESSAGE, IS_OUTSIDE_MPI };

struct sender {
    int64_t world_rank;
    size_t rank;
    bool listens;   /* it is itself one of the receivers */
    bool is_remote; /* or on an intracommunicator; else it cannot send to the receivers */
    int64_t sent;   /* to the receivers */
    bool has_heard; /* from them */
    int suspicion;
};

static bool listens_on(struct hang_linker const *linker, int64_t world_rank, int64_t comm)
{
    size_t count = 0;
    struct hang_message const *const open = hang_messages_on(
        &linker->messages, (struct hang_route){world_rank, PAK_WILDCARD}, false, &count);
    for (size_t i = 0; i < count; i++)
        if (open[i].is_awaited && open[i].comm == comm)
            return true;
    return false;
}

static struct sender *list_members(struct hang_linker const *linker, struct pak_comm const *comm,
                                   struct pak_read_comm const *own)
{
    struct sender *const senders = pak_allocate(comm->count, sizeof *senders);
    for (size_t i = 0; i < comm->count; i++) {
        size_t const rank = comm->members[i].process;
        int64_t const world_rank = linker->job->ranks[rank].world_rank;
        bool const is_intra = own->remote_size <= 0;
        bool const is_remote =
            is_intra || pak_rank_list_find(&own->remote_members, world_rank) >= 0;
        senders[i] = (struct sender){
            world_rank, rank, (is_intra || !is_remote) && listens_on(linker, world_rank, comm->id),
            .is_remote = is_remote};
    }
    PAK_SORT(senders, comm->count, pak_order_int64s);
    return senders;
}

static void count_traffic(struct hang_linker const *linker, struct sender *senders, size_t count)
{
    for (struct sender const *receiver = senders; receiver < senders + count; receiver++) {
        size_t routes = 0;
        struct hang_route const to_it = {receiver->world_rank, PAK_WILDCARD};
        struct hang_traffic const *const traffic =
            hang_traffic_on(&linker->messages, to_it, true, &routes);
        for (size_t i = 0; i < routes; i++) {
            struct sender *const sender =
                PAK_FIND(senders, count, &traffic[i].route.sender, pak_order_int64s);
            if (sender && receiver->listens)
                sender->sent =
                    pak_bounded(sender->sent + pak_max(traffic[i].sent, traffic[i].received));
            if (sender && sender->listens)
                senders[receiver - senders].has_heard = true;
        }
    }
}

static bool can_send(struct hang_linker const *linker, size_t rank)
{
    return !hang_rank_is_past_mpi(&linker->job->ranks[rank]) &&
           !hang_is_in_finalize(linker->waits, rank);
}

static enum place place_of(struct hang_linker const *linker, size_t rank)
{
    struct hang_waits const *const waits = linker->waits;
    enum place place = can_send(linker, rank) ? IS_OUTSIDE_MPI : HAS_MOVED_ON;
    for (size_t i = waits->first[rank]; place != HAS_MOVED_ON && i < waits->first[rank + 1]; i++) {
        struct hang_wait const *const wait = &waits->items[i];
        if (hang_wait_is_on_main_thread(wait))
            place =
                pak_row_is_collective(wait->row) || wait->row == linker->job->ranks[rank].own_call
                    ? HAS_MOVED_ON
                    : WAITS_FOR_MESSAGE;
    }
    return place;
}

/* Once others have sent repeatedly, a rank that has had no traffic with the receivers is a
 * stranger. Among equals, one that is just a message behind owes the next. */
static int suspicion_of(struct hang_linker const *linker, struct sender const *sender,
                        int64_t most_sent)
{
    static int const of_strangers[] = {
        [HAS_MOVED_ON] = 1, [WAITS_FOR_MESSAGE] = 2, [IS_OUTSIDE_MPI] = 4};
    static int const of_partners[] = {
        [HAS_MOVED_ON] = 3, [WAITS_FOR_MESSAGE] = 5, [IS_OUTSIDE_MPI] = 6};
    bool const is_stranger = most_sent > 1 && sender->sent == 0 && !sender->has_heard;
    enum place const place = place_of(linker, sender->rank);
    return 2 * (is_stranger ? of_strangers : of_partners)[place] + (sender->sent == most_sent - 1);
}

/* A lone receiver is not its own likely sender. Returns the highest suspicion. */
static int weigh(struct hang_linker const *linker, struct sender *senders, size_t count)
{
    int64_t most_sent = 0;
    size_t listeners = 0;
    for (size_t i = 0; i < count; i++) {
        most_sent = senders[i].is_remote ? pak_max(most_sent, senders[i].sent) : most_sent;
        listeners += senders[i].listens;
    }
    int highest = 0;
    for (struct sender *sender = senders; sender < senders + count; sender++) {
        if (sender->is_remote && !(sender->listens && listeners == 1))
            sender->suspicion = suspicion_of(linker, sender, most_sent);
        highest = sender->suspicion > highest ? sender->suspicion : highest;
    }
    return highest;
}

/* A receiver counts among the senders. That releases it only if another of its threads goes on. */
size_t hang_link_senders(struct hang_linker const *linker, struct pak_comm const *comm,
                         struct pak_read_comm const *own)
{
    struct hang_graph *const graph = linker->graph;
    struct sender *const senders = list_members(linker, comm, own);
    count_traffic(linker, senders, comm->count);
    int const highest = weigh(linker, senders, comm->count);

    size_t const node = hang_graph_add_node(graph, HANG_ANY_OF);
    size_t bystanders = 0;
    int64_t unseen = own->remote_size > 0 ? own->remote_size : own->size;
    for (struct sender const *sender = senders; sender < senders + comm->count; sender++) {
        if (!sender->is_remote)
            continue;
        unseen -= unseen > 0;
        if (sender->suspicion == highest) {
            hang_graph_add_edge(graph, node, sender->rank);
        } else if (can_send(linker, sender->rank)) {
            if (!bystanders)
                hang_graph_add_edge(graph, node,
                                    bystanders = hang_graph_add_node(graph, HANG_ASIDE));
            hang_graph_add_edge(graph, bystanders, sender->rank);
        }
    }
    if (unseen != 0)
        hang_graph_add_edge(graph, node, linker->anybody);
    free(senders);
    return node;
}
