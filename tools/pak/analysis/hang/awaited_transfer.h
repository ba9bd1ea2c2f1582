/* The transfer that a stuck GET, WAIT or PUT waits for. Many ranks wait for the same. */
#ifndef PAK_ANALYSIS_HANG_AWAITED_TRANSFER_H
#define PAK_ANALYSIS_HANG_AWAITED_TRANSFER_H

#include "analysis/hang/waits.h"
#include "model/couplings.h"

struct hang_awaited_transfer {
    struct pak_endpoint own;
    int64_t number; /* from 1 */
    bool does_both; /* the waiter itself both puts and gets the field */
};

struct hang_awaited_transfer hang_awaited_transfer_of(struct hang_job const *job,
                                                      struct hang_wait const *wait);

#endif
