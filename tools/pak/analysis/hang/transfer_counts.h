/* Who has put and got each field how often, and the couplings that the model declared. */
#ifndef PAK_ANALYSIS_HANG_TRANSFER_COUNTS_H
#define PAK_ANALYSIS_HANG_TRANSFER_COUNTS_H

#include "analysis/hang/waits.h"

/* One end of a coupling. */
struct hang_port {
    char const *field;
    bool puts;
    char const *component;
    char const *grid;
    int64_t put_idx;
};

/* A rank's total for a field and an event type, or one of its open events. */
struct hang_use {
    struct hang_port port;
    int64_t type;
    int64_t transfers;
    char const *date;
    struct pak_row const *open; /* NULL for a total */
};

size_t hang_count_uses(struct pak_snapshot const *pak);
struct hang_use hang_use_at(struct hang_rank const *rank, struct pak_snapshot const *pak,
                            size_t index);

struct hang_tally {
    struct hang_port port;
    size_t rank;
    /* Puts once they have ended, but gets once they have begun: from then on neither
     * holds up the other side. */
    int64_t transfers;
    char const *date;
    size_t node; /* for the user: this rank and all before it in the side */
};

/* All ranks that use one port, fewest transfers first. */
struct hang_side {
    struct hang_port port;
    struct hang_tally *tallies;
    size_t count;
    size_t linked;   /* for the user: how many tallies have their node */
    size_t any_rank; /* for the user: a node, or 0 */
};

struct hang_transfer_counts {
    struct hang_tally *tallies;
    size_t tally_count;
    struct hang_side *sides; /* by field, direction and component */
    size_t side_count;
    struct pak_read_coupling *couplings; /* without repeats */
    size_t coupling_count;
};

/* Covers the fields that stuck waits may concern, on the ranks whose files are kept up. */
struct hang_transfer_counts hang_transfer_counts_new(struct hang_job const *job,
                                                     struct hang_waits const *waits);
void hang_transfer_counts_free(struct hang_transfer_counts *ledger);

/* The sides that put, or get, a field. */
struct hang_side *hang_ledger_sides(struct hang_transfer_counts const *ledger, char const *field,
                                    bool puts, size_t *count);

#endif
