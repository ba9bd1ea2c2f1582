/* The couplings that a run's ranks have declared. A coupler's coupling is declared by each of its
 * two ends, as neither need know what the other is called here; sealing joins them. */
#ifndef PAK_MODEL_DECLARATIONS_H
#define PAK_MODEL_DECLARATIONS_H

#include "model/processes.h"
#include "util/numbering.h"

/* A zeroed struct has none. */
struct pak_declared {
    struct pak_read_coupling *items; /* once sealed, a component is "" only if it is unknown */
    size_t count;
    struct pak_numbering keys;
};

/* Repeats are dropped, since every rank may declare every coupling. */
void pak_declared_add(struct pak_declared *declared, struct pak_snapshot const *snapshot);
void pak_declared_seal(struct pak_declared *declared);
void pak_declared_free(struct pak_declared *declared);

static inline bool pak_is_from_coupler(struct pak_read_coupling const *coupling)
{
    return coupling && coupling->end[0];
}

#endif
