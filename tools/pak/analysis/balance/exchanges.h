/* Matches the nth transfer of a field over its ranks, whichever rows each of them dropped. */
#ifndef PAK_ANALYSIS_BALANCE_EXCHANGES_H
#define PAK_ANALYSIS_BALANCE_EXCHANGES_H

#include "analysis/balance/stages.h"
#include "model/lost_rows.h"

/* A get, put or wait. */
struct summary_call {
    pak_ns_t start, end;
    uint32_t field;
    uint32_t date_hash; /* 0 without a date */
    bool is_transfer;
    bool is_local; /* a traced coupler's call that moved no data, and so did not wait */
};

/* How one rank's rows of a field are to be numbered. */
struct summary_transfer_count {
    int64_t next;              /* if no row were lacking */
    int64_t lacking;           /* transfers without a row */
    struct pak_lost_rows lost; /* of its thread */
    bool has_threads;
};

/* Call it with each rank's transfers in the order of their start. */
void summary_add_transfer(struct summary_field *field, struct summary_transfer_count *numbering,
                          struct summary_call const *call);

/* Call it after the last rank. */
void summary_sum_exchanges(struct summary_field *field);

#endif
