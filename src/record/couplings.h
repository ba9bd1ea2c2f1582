/* The couplings that the model has declared: a list that only grows. */
#ifndef PAK_RECORD_COUPLINGS_H
#define PAK_RECORD_COUPLINGS_H

#include "record/names.h"

struct pak_coupling {
    struct pak_name const *source_component;
    struct pak_name const *source_field;
    struct pak_name const *target_component;
    struct pak_name const *target_field;
    int put_idx;
    _Atomic(struct pak_coupling *) next;
};

struct pak_declarations {
    _Atomic(struct pak_coupling *) first;
};

/* Any thread may add; a repetition is ignored. */
int pak_declarations_add(struct pak_declarations *couplings, struct pak_coupling const *coupling);
void pak_declarations_destroy(struct pak_declarations *couplings);

#endif
