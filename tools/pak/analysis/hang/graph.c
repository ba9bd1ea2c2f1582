#include "analysis/hang/graph.h"

#include "util/memory.h"

#include <stdlib.h>

size_t hang_graph_add_node(struct hang_graph *graph, enum hang_node_kind kind)
{
    *PAK_APPEND(graph->kinds, graph->node_count) = kind;
    return graph->node_count - 1;
}

void hang_graph_add_edge(struct hang_graph *graph, size_t from, size_t to)
{
    *PAK_APPEND(graph->edges, graph->edge_count) = (struct hang_edge){from, to};
}

void hang_chain_extend(struct hang_graph *graph, struct hang_chain *chain, enum hang_node_kind kind,
                       size_t target)
{
    size_t const node = hang_graph_add_node(graph, kind);
    hang_graph_add_edge(graph, node, target);
    if (chain->count > 0)
        hang_graph_add_edge(graph, node, chain->nodes[chain->count - 1]);
    *PAK_APPEND(chain->nodes, chain->count) = node;
}

size_t hang_graph_add_unsure(struct hang_graph *graph)
{
    size_t const node = hang_graph_add_node(graph, HANG_ANY_OF);
    hang_graph_add_edge(graph, node, hang_graph_add_node(graph, HANG_OPAQUE));
    return node;
}

static struct hang_adjacency index_edges(struct hang_graph const *graph, bool reversed)
{
    size_t *const first = pak_allocate(graph->node_count + 1, sizeof *first);
    size_t *const nodes = pak_allocate(graph->edge_count, sizeof *nodes);
    for (size_t i = 0; i < graph->edge_count; i++)
        first[reversed ? graph->edges[i].to : graph->edges[i].from]++;
    for (size_t node = 0; node < graph->node_count; node++)
        first[node + 1] += first[node];
    for (size_t i = graph->edge_count; i-- > 0;) {
        struct hang_edge const edge = graph->edges[i];
        nodes[--first[reversed ? edge.to : edge.from]] = reversed ? edge.from : edge.to;
    }
    return (struct hang_adjacency){first, nodes};
}

void hang_graph_seal(struct hang_graph *graph)
{
    graph->out = index_edges(graph, false);
    graph->in = index_edges(graph, true);
}

void hang_graph_free(struct hang_graph *graph)
{
    free(graph->in.nodes);
    free(graph->in.first);
    free(graph->out.nodes);
    free(graph->out.first);
    free(graph->edges);
    free(graph->kinds);
}

static bool has_edges(struct hang_graph const *graph, size_t node)
{
    return graph->kinds[node] >= HANG_ALL_OF;
}

static size_t edges_end(struct hang_graph const *graph, size_t node)
{
    return graph->out.first[has_edges(graph, node) ? node + 1 : node];
}

/* How many more of its targets must go on before this node does. */
static size_t count_needed(struct hang_graph const *graph, size_t node, bool const *held,
                           size_t const *part)
{
    size_t const begin = graph->out.first[node];
    size_t const end = edges_end(graph, node);
    size_t holding = 0;
    for (size_t i = begin; i < end; i++) {
        size_t const target = graph->out.nodes[i];
        holding += held[target] && (!part || part[target] == part[node]);
    }
    if (graph->kinds[node] == HANG_ALL_OF)
        return holding;
    return holding == end - begin ? 1 : 0;
}

/* Clears `held` for all that can go on. With `part`, an edge between parts holds nobody. */
static void reduce(struct hang_graph const *graph, bool *held, size_t const *part)
{
    size_t *const needed = pak_allocate(graph->node_count, sizeof *needed);
    size_t *const released = pak_allocate(graph->node_count, sizeof *released);
    size_t count = 0;
    for (size_t node = 0; node < graph->node_count; node++) {
        if (!held[node])
            continue;
        needed[node] = count_needed(graph, node, held, part);
        if (needed[node] == 0)
            released[count++] = node;
    }
    while (count > 0) {
        size_t const node = released[--count];
        held[node] = false;
        for (size_t i = graph->in.first[node]; i < graph->in.first[node + 1]; i++) {
            size_t const waiter = graph->in.nodes[i];
            if (needed[waiter] > 0 && has_edges(graph, waiter) &&
                (!part || part[waiter] == part[node]) && --needed[waiter] == 0)
                released[count++] = waiter;
        }
    }
    free(released);
    free(needed);
}

bool *hang_graph_held(struct hang_graph const *graph, bool opaque_goes_on)
{
    bool *const held = pak_allocate(graph->node_count, sizeof *held);
    for (size_t node = 0; node < graph->node_count; node++)
        held[node] = graph->kinds[node] != HANG_FREE &&
                     !(opaque_goes_on && graph->kinds[node] == HANG_OPAQUE);
    reduce(graph, held, NULL);
    return held;
}

/* The held nodes, each after all that a depth-first search reaches from it. */
static size_t list_in_postorder(struct hang_graph const *graph, bool const *held, size_t *order)
{
    size_t *const path = pak_allocate(graph->node_count, sizeof *path);
    size_t *const tried = pak_allocate(graph->node_count, sizeof *tried);
    bool *const seen = pak_allocate(graph->node_count, sizeof *seen);
    size_t count = 0;
    for (size_t root = 0; root < graph->node_count; root++) {
        size_t depth = 0;
        if (held[root] && !seen[root])
            path[depth++] = root;
        while (depth > 0) {
            size_t const node = path[depth - 1];
            size_t const edge = graph->out.first[node] + tried[node]++;
            seen[node] = true;
            if (edge == edges_end(graph, node))
                order[count++] = path[--depth];
            else if (held[graph->out.nodes[edge]] && !seen[graph->out.nodes[edge]])
                path[depth++] = graph->out.nodes[edge];
        }
    }
    free(seen);
    free(tried);
    free(path);
    return count;
}

/* Numbers the strongly connected parts of the held nodes from 1, by Kosaraju's method,
 * and releases the nodes that are on no cycle. */
static size_t *keep_cycles(struct hang_graph const *graph, bool *held)
{
    size_t *const order = pak_allocate(graph->node_count, sizeof *order);
    size_t *const members = pak_allocate(graph->node_count, sizeof *members);
    size_t *const part = pak_allocate(graph->node_count, sizeof *part);
    for (size_t left = list_in_postorder(graph, held, order); left > 0; left--) {
        size_t const root = order[left - 1];
        if (part[root])
            continue;
        size_t size = 0;
        members[size++] = root;
        part[root] = left;
        for (size_t next = 0; next < size; next++) {
            size_t const node = members[next];
            for (size_t i = graph->in.first[node]; i < graph->in.first[node + 1]; i++) {
                size_t const waiter = graph->in.nodes[i];
                if (held[waiter] && !part[waiter] && has_edges(graph, waiter)) {
                    part[waiter] = left;
                    members[size++] = waiter;
                }
            }
        }
        held[root] = size > 1;
    }
    free(members);
    free(order);
    return part;
}

/* A cycle counts if it still holds when everything outside it goes on. What is then left
 * of it may include nodes that merely queue behind a smaller cycle. */
bool *hang_graph_deadlocked(struct hang_graph const *graph)
{
    bool *const held = hang_graph_held(graph, true);
    size_t *const part = keep_cycles(graph, held);
    reduce(graph, held, part);
    free(part);
    for (size_t node = 0; node < graph->node_count; node++)
        held[node] &= graph->kinds[node] != HANG_ASIDE;
    free(keep_cycles(graph, held));
    return held;
}

struct hang_search hang_search_new(struct hang_graph const *graph, bool const *within,
                                   size_t leaves)
{
    return (struct hang_search){.graph = graph,
                                .within = within,
                                .leaves = leaves,
                                .seen = pak_allocate(graph->node_count, sizeof(bool)),
                                .found = pak_allocate(graph->node_count, sizeof(size_t))};
}

static void visit(struct hang_search *search, size_t node)
{
    if (search->seen[node] || (search->within && !search->within[node]))
        return;
    search->seen[node] = true;
    search->found[search->found_count++] = node;
}

void hang_search_from(struct hang_search *search, size_t root)
{
    struct hang_graph const *const graph = search->graph;
    size_t next = search->found_count;
    for (visit(search, root); next < search->found_count; next++) {
        size_t const node = search->found[next];
        if (node < search->leaves)
            continue;
        for (size_t i = graph->out.first[node]; i < edges_end(graph, node); i++)
            visit(search, graph->out.nodes[i]);
    }
}

void hang_search_free(struct hang_search *search)
{
    free(search->found);
    free(search->seen);
}
