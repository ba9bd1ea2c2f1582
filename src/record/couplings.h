/* The couplings that the model has declared, or its coupler holds: a list that only grows. */
#ifndef PAK_RECORD_COUPLINGS_H
#define PAK_RECORD_COUPLINGS_H

#include "record/names.h"

/* A coupler's coupling is declared by each of its ends, which alone knows its own name. */
enum pak_coupling_end { PAK_END_NONE, PAK_END_SOURCE, PAK_END_TARGET, PAK_END_COUNT };

struct pak_coupling {
    struct pak_name const *source_component;
    struct pak_name const *source_field;
    struct pak_name const *target_component;
    struct pak_name const *target_field;
    int put_idx;

    /* Only a coupler's has the rest. The texts are in the coupler's own units. */
    enum pak_coupling_end end;
    int entry; /* in its configuration; the fields of one entry travel together */
    struct pak_name const *period;
    struct pak_name const *source_lag;
    struct pak_name const *target_lag;

    _Atomic(struct pak_coupling *) next;
};

struct pak_declarations {
    _Atomic(struct pak_coupling *) first;
};

/* Any thread may add; a repetition is ignored. */
int pak_declarations_add(struct pak_declarations *couplings, struct pak_coupling const *coupling);
void pak_declarations_destroy(struct pak_declarations *couplings);

#endif
