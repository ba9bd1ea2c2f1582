/* A wait-for graph. It knows nothing of ranks: a node may be a process, a wait, or a set
 * that many waits share, which keeps the edges linear in the ranks. Nothing here recurses. */
#ifndef PAK_ANALYSIS_HANG_GRAPH_H
#define PAK_ANALYSIS_HANG_GRAPH_H

#include <stdbool.h>
#include <stddef.h>

enum hang_node_kind {
    HANG_FREE,     /* goes on by itself */
    HANG_DEAD_END, /* waits for nobody and does not go on */
    HANG_OPAQUE,   /* the files do not show whether it will */
    HANG_ALL_OF,   /* goes on once all that it points to do */
    HANG_ANY_OF,   /* goes on once one of them does */
    HANG_ASIDE     /* likewise, but they are not to be blamed through it */
};

struct hang_edge {
    size_t from;
    size_t to;
};

/* The neighbours of node n are nodes[first[n]] up to nodes[first[n + 1]]. */
struct hang_adjacency {
    size_t *first;
    size_t *nodes;
};

/* A zeroed struct is an empty graph. The edges of the first three kinds do not count. */
struct hang_graph {
    enum hang_node_kind *kinds;
    size_t node_count;
    struct hang_edge *edges;
    size_t edge_count;
    struct hang_adjacency out;
    struct hang_adjacency in;
};

size_t hang_graph_add_node(struct hang_graph *graph, enum hang_node_kind kind);
void hang_graph_add_edge(struct hang_graph *graph, size_t from, size_t to);

/* nodes[i] depends on all, or any, of the first i + 1 targets of a list. Each points to the one
 * before, so waits for different numbers of targets share edges. Start zeroed; free `nodes`. */
struct hang_chain {
    size_t *nodes;
    size_t count;
};

void hang_chain_extend(struct hang_graph *graph, struct hang_chain *chain, enum hang_node_kind kind,
                       size_t target);

/* Adds an ANY_OF node with one OPAQUE target, so that the targets added later are never blamed. */
size_t hang_graph_add_unsure(struct hang_graph *graph);

/* Call it after the last node and edge, and before the calls below. Kinds may still change. */
void hang_graph_seal(struct hang_graph *graph);
void hang_graph_free(struct hang_graph *graph);

/* For each node, whether it can never go on. To be freed. */
bool *hang_graph_held(struct hang_graph const *graph, bool opaque_goes_on);

/* For each node, whether it is on a cycle that nothing outside can release, and that passes no
 * ASIDE node. To be freed. */
bool *hang_graph_deadlocked(struct hang_graph const *graph);

/* A breadth-first search that may be continued from further roots. */
struct hang_search {
    struct hang_graph const *graph;
    bool const *within; /* the nodes it may enter; NULL for all */
    size_t leaves;      /* it does not go on from nodes numbered below this */
    bool *seen;
    size_t *found; /* in the order of finding */
    size_t found_count;
};

struct hang_search hang_search_new(struct hang_graph const *graph, bool const *within,
                                   size_t leaves);
void hang_search_from(struct hang_search *search, size_t root);
void hang_search_free(struct hang_search *search);

#endif
