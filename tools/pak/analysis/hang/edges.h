/* The sources of edges. Each looks at the stuck waits of its own event types, adds nodes for
 * what they depend on, and fills in their `cause`. To add one, list it in verdict.c.
 *
 * Node i of the graph is rank i of the job. */
#ifndef PAK_ANALYSIS_HANG_EDGES_H
#define PAK_ANALYSIS_HANG_EDGES_H

#include "analysis/hang/graph.h"
#include "analysis/hang/waits.h"

/* GET, WAIT and PUT: the ranks that owe the other half of the transfer. */
void hang_add_exchange_edges(struct hang_graph *graph, struct hang_job const *job,
                             struct hang_waits *waits);

/* The collective setup calls: the ranks that have not come that far. */
void hang_add_setup_edges(struct hang_graph *graph, struct hang_job const *job,
                          struct hang_waits *waits);

/* MPI calls: their peers, or the members that have not come that far. It comes after the
 * coupler's sources, whose waits may enclose these. */
void hang_add_mpi_edges(struct hang_graph *graph, struct hang_job const *job,
                        struct hang_waits *waits);

/* MPI_Finalize: the ranks that have not called it. It comes last. */
void hang_add_finalize_edges(struct hang_graph *graph, struct hang_job const *job,
                             struct hang_waits *waits);

#endif
