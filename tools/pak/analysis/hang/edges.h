/* The functions that add edges to the wait-for graph, where node i is rank i of the job. Each takes
 * the stuck waits of its own event types, adds nodes for what they depend on, and fills in their
 * `cause`. To add such a source of edges, list it in verdict.c. */
#ifndef PAK_ANALYSIS_HANG_EDGES_H
#define PAK_ANALYSIS_HANG_EDGES_H

#include "analysis/hang/graph.h"
#include "analysis/hang/waits.h"

/* A GET, WAIT or PUT depends on the ranks that have yet to do the other half of the transfer. */
void hang_add_exchange_edges(struct hang_graph *graph, struct hang_job const *job,
                             struct hang_waits *waits);

/* A collective setup call depends on the ranks that have not come that far. */
void hang_add_setup_edges(struct hang_graph *graph, struct hang_job const *job,
                          struct hang_waits *waits);

/* A collective of pak's own depends on the ranks of its group that have not come that far. */
void hang_add_own_call_edges(struct hang_graph *graph, struct hang_job const *job,
                             struct hang_waits *waits);

/* MPI_Init depends on the ranks that have left no files, for which one DEAD_END node stands. */
void hang_add_init_edges(struct hang_graph *graph, struct hang_job const *job,
                         struct hang_waits *waits);

/* The world ranks that are known not to have reached MPI_Init. To be freed. */
int *hang_unstarted_ranks(struct hang_job const *job, size_t *count);

/* An MPI call depends on its peers, or on the members that have not come that far. Call this after
 * the first two, since the coupler's waits may enclose MPI calls. */
void hang_add_mpi_edges(struct hang_graph *graph, struct hang_job const *job,
                        struct hang_waits *waits);

/* MPI_Finalize depends on the ranks that have not called it. Call this last. */
void hang_add_finalize_edges(struct hang_graph *graph, struct hang_job const *job,
                             struct hang_waits *waits);

#endif
