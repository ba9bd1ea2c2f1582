/* What a rank's own files do not say of the ranks that it calls MPI with: their components, and
 * when they reached each collective. A first pass over the run gathers it for a second. */
#ifndef PAK_ANALYSIS_BALANCE_OTHER_RANKS_H
#define PAK_ANALYSIS_BALANCE_OTHER_RANKS_H

#include "model/rank_components.h"
#include "util/numbering.h"

/* When one component's last rank entered each collective of one communicator. */
struct summary_arrivals {
    char const *component;
    int64_t first_seq;
    pak_ns_t *latest; /* PAK_NO_TIME where no row shows it */
    size_t count;
};

struct summary_comm_arrivals {
    struct summary_arrivals *components;
    size_t count;
};

/* Start with a zeroed struct. */
struct summary_other_ranks {
    bool is_sealed;
    struct pak_rank_components ranks;
    int64_t world_size;
    bool has_dropped_rows, is_preloaded;
    struct pak_numbering comm_ids;
    struct summary_comm_arrivals *comms;
};

/* Call this once the process's rows have been read. */
void summary_other_ranks_add_process(struct summary_other_ranks *others,
                                     struct pak_process const *process);
void summary_other_ranks_add_row(struct summary_other_ranks *others, char const *component,
                                 struct pak_row const *row);

/* Returns whether any rank may wait in MPI for another component. */
bool summary_other_ranks_seal(struct summary_other_ranks *others);
void summary_other_ranks_free(struct summary_other_ranks *others);

/* Both give nothing for a collective that no row shows. */
struct summary_comm_arrivals summary_arrivals_on(struct summary_other_ranks const *others,
                                                 int64_t comm);
pak_ns_t summary_arrival(struct summary_arrivals const *arrivals, int64_t seq);

#endif
