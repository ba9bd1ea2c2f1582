/* Which components may be at the other end of a coupling. */
#ifndef PAK_ANALYSIS_HANG_PEERS_H
#define PAK_ANALYSIS_HANG_PEERS_H

#include "analysis/hang/awaited_transfer.h"

/* Worst first, as evidence that this is the peer that holds up the wait. */
enum hang_fit {
    HANG_FIT_UNUSED, /* it never used the field */
    HANG_FIT_DONE,   /* all its ranks have made the awaited transfer */
    HANG_FIT_BEHIND, /* they lack earlier ones too, so the counts may not correspond */
    HANG_FIT_NEXT    /* for some of them the awaited transfer is the next */
};

struct hang_peer {
    char const *component;
    char const *field;
    struct hang_side *side; /* NULL if UNUSED */
    enum hang_fit fit;
};

struct hang_peers {
    struct hang_peer *items; /* to be freed */
    size_t count;
    bool are_declared;
};

struct hang_peers hang_peers_find(struct hang_transfer_counts const *ledger,
                                  struct hang_awaited_transfer const *question);

/* How many of the side's ranks have made fewer transfers than that. */
size_t hang_side_count_below(struct hang_side const *side, int64_t transfers);

#endif
