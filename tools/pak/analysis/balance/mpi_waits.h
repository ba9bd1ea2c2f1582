/* The time that one process waits in MPI for ranks of other components, outside its puts and gets.
 * Set the first four members and zero the rest; then call the functions in the order declared. */
#ifndef PAK_ANALYSIS_BALANCE_MPI_WAITS_H
#define PAK_ANALYSIS_BALANCE_MPI_WAITS_H

#include "analysis/balance/exchanges.h"
#include "analysis/balance/other_ranks.h"

/* The waiting in one function for one component. */
struct mpi_wait {
    struct pak_partners const *partners;
    size_t function;
    double seconds;
};

struct mpi_waits {
    struct summary_other_ranks const *others;
    struct pak_pool *pool;
    char const *own; /* the process's component */
    int rank;

    /* These are the results. */
    struct mpi_wait *items;
    size_t count;
    bool is_coupled;     /* it has called MPI with another component */
    double unattributed; /* further seconds, which may have been for other components */
    double at_most;      /* of all waiting, with that and the exchanges */
    bool is_estimate;
    bool lacks_calls; /* its own rows, or those that say whom a call waited for */

    /* The rest is private. */
    struct pak_numbering item_keys, function_keys, thread_keys;
    struct mpi_function_rows *functions;
    struct mpi_thread_blockers *threads;
    struct mpi_stretch *stretches;
    size_t stretch_count;
    struct mpi_open_call *open_calls;
    size_t open_call_count;
    bool has_completed; /* a request, since the last call */
    bool loop_is_cut;   /* the last call was a loop of polls that completed nothing */
    int64_t loop_thread;
    size_t loop_function;
};

/* Takes each row of the preloaded pak. */
void mpi_waits_add_row(struct mpi_waits *waits, struct pak_slice const *slice);

/* `exchanges` are the process's waits for puts and gets, in order of their start. */
void mpi_waits_finish(struct mpi_waits *waits, struct pak_snapshot const *preloaded,
                      struct summary_call const *exchanges, size_t exchange_count);
void mpi_waits_free(struct mpi_waits *waits);

#endif
