/* Names the components behind the fields, ranks and communicators that a history says a rank has
 * waited on. That takes a survey of all ranks, which reads no rows. */
#ifndef PAK_MODEL_COUNTERPARTS_H
#define PAK_MODEL_COUNTERPARTS_H

#include "model/partners.h"
#include "model/rank_components.h"

struct pak_counterparts {
    struct pak_pool *pool;
    struct pak_rank_components ranks;
    struct pak_couplings couplings;
    struct pak_numbering comm_ids;
    struct pak_comm_components *comms;
};

/* Problems with the files are left for the caller's own reading to report. */
struct pak_counterparts pak_counterparts_survey(struct pak_run *run);
void pak_counterparts_free(struct pak_counterparts *counterparts);

/* A part of the time that a rank has waited on one thing. What the parts leave of the whole was
 * spent on ranks of its own component. */
struct pak_wait_share {
    struct pak_partners const *partners; /* NULL if it may have been the rank's own component */
    double share;
};

struct pak_wait_shares {
    struct pak_wait_share *items; /* to be freed */
    size_t count;
};

/* `snapshot` is the process's pak whose history has the wait. */
struct pak_wait_shares pak_counterparts_of(struct pak_counterparts const *counterparts,
                                           struct pak_process const *process,
                                           struct pak_snapshot const *snapshot,
                                           struct pak_read_wait const *wait);

#endif
