/* A stuck MPI call depends on all, or any, of the operations that it blocks on. */
#include "analysis/hang/edges.h"
#include "analysis/hang/operations.h"
#include "util/memory.h"

static void add_operation(struct hang_wait *wait, struct hang_operation operation)
{
    *PAK_APPEND(wait->operations, wait->operation_count) = operation;
}

/* It is the thread's next event. NULL if the call receives nothing. */
static struct pak_row const *receiving_half(struct hang_wait const *wait,
                                            struct pak_row const *send)
{
    for (size_t i = wait->pak->stack_count; i < wait->pak->open_count; i++) {
        struct pak_row const *const row = &wait->pak->open[i];
        if (row->type == PAK_EVENT_TYPE_MESSAGE && pak_call_is_sendrecv(row) &&
            row->thread == send->thread && row->id == send->id + 1)
            return row;
    }
    return NULL;
}

/* A small send completes without its receiver, and the files do not show that. So the sending half
 * counts only if the receiving half cannot be the reason. */
static struct hang_operation link_sendrecv(struct hang_linker const *linker,
                                           struct hang_wait const *wait, struct pak_row const *send)
{
    struct hang_rank const *const rank = &linker->job->ranks[wait->rank];
    struct pak_row const *const receive = receiving_half(wait, send);
    if (!receive)
        return hang_link_operation(linker, wait->rank, send);
    struct hang_operation const operation = hang_link_operation(linker, wait->rank, receive);
    bool const has_message =
        operation.obstacle == HANG_SLOW_TRANSFER ||
        hang_half_is_done(&linker->messages, hang_route_of(rank, receive), receive);
    bool const may_still_send =
        pak_row_sends(send) &&
        !hang_half_is_done(&linker->messages, hang_route_of(rank, send), send);
    return has_message && may_still_send ? hang_link_operation(linker, wait->rank, send)
                                         : operation;
}

static void list_requests(struct hang_linker const *linker, struct hang_wait *wait)
{
    struct pak_row const *linked_half = NULL;
    for (size_t i = wait->pak->stack_count; i < wait->pak->open_count; i++) {
        struct pak_row const *const request = &wait->pak->open[i];
        if (!hang_call_awaits(wait->row, request) || request == linked_half)
            continue;
        bool const has_halves = pak_call_is_sendrecv(request) && pak_row_sends(request);
        linked_half = has_halves ? receiving_half(wait, request) : NULL;
        add_operation(wait, has_halves ? link_sendrecv(linker, wait, request)
                                       : hang_link_operation(linker, wait->rank, request));
    }
}

static void list_operations(struct hang_linker const *linker, struct hang_wait *wait)
{
    struct pak_row const *const row = wait->row;
    if (pak_call_is_sendrecv(row))
        add_operation(wait, link_sendrecv(linker, wait, row));
    if (row->role == PAK_ROLE_WAIT_ALL || row->role == PAK_ROLE_WAIT_ANY)
        list_requests(linker, wait);
    if (wait->operation_count == 0)
        add_operation(wait, hang_link_operation(linker, wait->rank, row));
}

static void link_call(struct hang_linker const *linker, struct hang_wait *wait)
{
    list_operations(linker, wait);
    bool const needs_one = wait->row->role == PAK_ROLE_WAIT_ANY;
    size_t const node = hang_graph_add_node(linker->graph, needs_one ? HANG_ANY_OF : HANG_ALL_OF);
    wait->cause = (struct hang_cause){.kind = HANG_CALL_IS_UNEXPLAINED, .node = node};
    for (size_t i = 0; i < wait->operation_count; i++) {
        hang_graph_add_edge(linker->graph, node, wait->operations[i].node);
        if (hang_obstacle_is_known(wait->operations[i].obstacle))
            wait->cause.kind = HANG_CALL_NEEDS_RANKS;
    }
}

/* A thread has one wait in the graph: of a coupler's event and the MPI call inside it, the one
 * that says more exactly whom it is for. */
static void keep_more_exact(struct hang_wait *event, struct hang_wait *call)
{
    if (event->cause.kind == HANG_CAUSE_NONE)
        return;
    bool names_peer = false;
    for (size_t i = 0; i < call->operation_count; i++)
        names_peer |= hang_obstacle_is_known(call->operations[i].obstacle) &&
                      (call->operations[i].obstacle != HANG_ANY_SENDER ||
                       !hang_cause_names_ranks(&event->cause));
    if (names_peer) {
        event->set_aside = event->cause;
        event->cause.kind = HANG_CAUSE_NONE;
    } else {
        call->cause.kind = HANG_CAUSE_NONE;
    }
}

static bool is_stuck_call(struct hang_wait const *wait)
{
    return wait->is_stuck && pak_row_is_mpi(wait->row) && !hang_wait_is_finalize(wait) &&
           !pak_call_is(wait->row, PAK_KIND_INIT);
}

void hang_add_mpi_edges(struct hang_graph *graph, struct hang_job const *job,
                        struct hang_waits *waits)
{
    size_t first = 0;
    while (first < waits->count && !is_stuck_call(&waits->items[first]))
        first++;
    if (first == waits->count)
        return;

    struct hang_linker linker = hang_linker_new(graph, job, waits);
    for (size_t i = first; i < waits->count; i++) {
        struct hang_wait *const wait = &waits->items[i];
        if (!is_stuck_call(wait))
            continue;
        link_call(&linker, wait);
        if (wait->is_enclosed)
            keep_more_exact(&wait[-1], wait);
    }
    hang_linker_free(&linker);
}
