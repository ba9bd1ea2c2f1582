/* Some of a component's ranks against the others: the mean time of each side in each place. */
#ifndef PAK_ANALYSIS_BALANCE_CAUSES_CONTRAST_H
#define PAK_ANALYSIS_BALANCE_CAUSES_CONTRAST_H

#include "analysis/balance/causes/workloads.h"

struct side_place {
    double seconds, calls;
};

/* The figures are those of its mean rank. */
struct side {
    size_t count;
    double elapsed, work, idle_polling;
    struct side_place *places;
};

struct contrast {
    struct workloads const *component;
    bool *is_late; /* by rank, in the component's order */
    struct side late, others;
};

/* Takes over `is_late`, which must leave a rank on each side. */
struct contrast contrast_of(struct workloads const *component, bool *is_late);
void contrast_free(struct contrast *contrast);

/* How much longer the late side works there, or the other side waits there. */
double contrast_in(struct contrast const *contrast, size_t place);

/* The place of that kind with the most, or NULL if none has `least`. Of nested regions that have
 * much the same, it is the innermost. */
struct place const *contrast_largest(struct contrast const *contrast, enum place_kind kind,
                                     double least, struct pak_profile const *paths);

#endif
