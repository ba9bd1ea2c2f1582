/* The components at the other end of a field or a wait. */
#ifndef PAK_MODEL_PARTNERS_H
#define PAK_MODEL_PARTNERS_H

#include "model/couplings.h"

/* Sorted; none if the files do not show any. They are pooled, so equal ones are at one address. */
struct pak_partners {
    char const *const *names;
    size_t count;
};

/* Takes pooled names in any order, with repeats. */
struct pak_partners const *pak_partners_named(struct pak_pool *pool, char const *const *names,
                                              size_t count);

/* Uses the `component`, `field`, `type` and `put_idx`. The couplings must be sealed. */
struct pak_partners const *pak_partners_of_field(struct pak_pool *pool,
                                                 struct pak_couplings const *couplings,
                                                 struct pak_field_use const *use);

#endif
