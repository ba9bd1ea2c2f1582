/* What a stuck GET, WAIT or PUT asks of the other side. Many ranks ask the same. */
#ifndef PAK_ANALYSIS_HANG_AWAITED_TRANSFER_H
#define PAK_ANALYSIS_HANG_AWAITED_TRANSFER_H

#include "analysis/hang/transfer_counts.h"

struct hang_awaited_transfer {
    struct hang_port port; /* the waiter's own */
    int64_t needed;        /* the number of the awaited transfer, from 1 */
    bool does_both;        /* the waiter itself both puts and gets the field */
    struct hang_wait *wait;
};

/* Those of all stuck exchanges, equal ones next to each other. To be freed. */
struct hang_awaited_transfer *hang_questions(struct hang_job const *job, struct hang_waits *waits,
                                             size_t *count);

bool hang_questions_equal(struct hang_awaited_transfer const *a,
                          struct hang_awaited_transfer const *b);

#endif
