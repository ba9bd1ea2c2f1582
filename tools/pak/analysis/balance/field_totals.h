/* Each field's calls, added up over the ranks from their totals and rows. Start with a zeroed
 * struct and set `pool`. Call the functions in the order declared, for each process, snapshot and
 * row. */
#ifndef PAK_ANALYSIS_BALANCE_FIELD_TOTALS_H
#define PAK_ANALYSIS_BALANCE_FIELD_TOTALS_H

#include "analysis/balance/exchanges.h"

struct summary_sums {
    int64_t calls, transfers;
    pak_ns_t time, longest;
    pak_ns_t local_time; /* the part of `time` that was no waiting */
};

/* One snapshot's use of one field. */
struct summary_snapshot_use {
    struct summary_sums totals, rows;
    struct summary_sums late; /* the rows that are newer than the totals */
    int64_t thread;
    bool has_threads; /* more than one */
    struct summary_transfer_count numbering;
};

/* One process's use of one field. */
struct summary_process_use {
    bool is_used, is_open;
    struct summary_snapshot_use use;
    struct summary_sums sums;
    pak_ns_t in_rows;  /* the time of the waits that have rows, open ones included */
    pak_ns_t unshared; /* the part of that which no earlier wait covers */
    double waiting;    /* what field_totals_end_process found */
};

struct field_totals {
    struct pak_pool *pool;
    struct pak_numbering index;
    struct summary_field *fields; /* these two are numbered by the index */
    struct summary_process_use *uses;

    /* These belong to the process being read. */
    size_t *used;
    size_t used_count;
    struct summary_call *calls;
    size_t call_count, call_capacity;

    /* These belong to the snapshot being read. */
    struct pak_snapshot const *snapshot;
    size_t first_call;
};

void field_totals_begin_snapshot(struct field_totals *all_fields,
                                 struct pak_snapshot const *snapshot);

/* `is_late` says that the row is newer than the totals. */
void field_totals_add_row(struct field_totals *all_fields, struct pak_slice const *slice,
                          bool is_late);
void field_totals_end_snapshot(struct field_totals *all_fields, struct pak_row_ids *ids,
                               struct pak_events const *events);

/* Sorts the `calls` by their start, sets `waiting` for the `used` fields, and returns whether that
 * is exact. */
bool field_totals_end_process(struct field_totals *all_fields, int rank);

/* Call it once the process's `waiting` has been read. */
void field_totals_forget_process(struct field_totals *all_fields);

/* Leaves `fields` to the caller. */
void field_totals_free(struct field_totals *all_fields);

#endif
