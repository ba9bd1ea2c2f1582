/* Each field's calls, added up over the ranks from their totals and rows. For each process:
 * for each of its snapshots, summary_ledger_add_row for every row and then
 * summary_ledger_end_snapshot; and last summary_ledger_end_process. All zero is empty. */
#ifndef PAK_ANALYSIS_BALANCE_FIELD_TOTALS_H
#define PAK_ANALYSIS_BALANCE_FIELD_TOTALS_H

#include "analysis/balance/exchanges.h"
#include "util/numbering.h"

struct summary_sums {
    int64_t calls, transfers;
    pak_ns_t time, longest;
};

/* One snapshot's use of one field. */
struct summary_use {
    struct summary_sums totals, rows;
    struct summary_sums late; /* the rows that are newer than the totals */
    int64_t thread;
    bool has_threads; /* more than one */
    struct summary_numbering numbering;
};

/* One process's use of one field. */
struct summary_account {
    bool is_used;
    struct summary_use use;
    struct summary_sums sums;
    pak_ns_t in_rows;  /* the time of the calls that have rows, open ones included */
    pak_ns_t unshared; /* the part of that which no earlier wait covers */
    double waiting;    /* what summary_ledger_end_process found */
};

/* Where a thread's ids show that rows were dropped. */
struct summary_thread {
    int64_t next_id;
    uint32_t gaps;
};

struct summary_ledger {
    struct pak_numbering index;
    struct summary_field *fields; /* these two are numbered by the index */
    struct summary_account *accounts;

    /* Of the process in hand. */
    size_t *used;
    size_t used_count;
    struct summary_call *calls;
    size_t call_count, call_capacity;

    /* Of the snapshot in hand. */
    struct pak_comments const *comments;
    pak_ns_t last_update;
    struct pak_pool *pool;
    pak_ns_t shift; /* from its times to the run's */
    size_t first_call;
    int64_t row_count;
    bool is_truncated; /* set it before the end */
    struct summary_thread *threads;
    size_t thread_count;
};

void summary_ledger_begin_snapshot(struct summary_ledger *ledger,
                                   struct pak_snapshot const *snapshot, pak_ns_t shift);
void summary_ledger_add_row(struct summary_ledger *ledger, struct pak_row const *row);
void summary_ledger_end_snapshot(struct summary_ledger *ledger);

/* Sets `waiting` in the `used` accounts, and returns whether that is exact. */
bool summary_ledger_end_process(struct summary_ledger *ledger, int rank);

/* Call it once the accounts have been read. */
void summary_ledger_forget_process(struct summary_ledger *ledger);

/* Leaves `fields` to the caller. */
void summary_ledger_free(struct summary_ledger *ledger);

#endif
