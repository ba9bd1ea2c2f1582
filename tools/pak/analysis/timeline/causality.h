/* How well the exported ranks' times can be compared: by their clock readings, and by whether
 * anything arrives before it has left. No time is moved to hide that. */
#ifndef PAK_ANALYSIS_TIMELINE_CAUSALITY_H
#define PAK_ANALYSIS_TIMELINE_CAUSALITY_H

#include "analysis/timeline/sources.h"

struct timeline_causality {
    bool has_several_clocks;
    bool rests_on_wall_clocks;
    pak_ns_t estimate; /* by the readings, between any two ranks */
    uint64_t early_count;
    pak_ns_t earliest; /* by how much the worst receive ends before its send starts */
};

struct timeline_causality timeline_causality_new(struct timeline_sources const *sources);

bool timeline_share_clock(struct timeline_source const *a, struct timeline_source const *b);

void timeline_causality_check(struct timeline_causality *causality, pak_ns_t sent,
                              pak_ns_t received);

/* No receive that was checked ends before its send starts by more than this. */
pak_ns_t timeline_uncertainty(struct timeline_causality const *causality);

/* Whether the uncertainty is worth a message, which on one host it rarely is. */
bool timeline_uncertainty_matters(struct timeline_causality const *causality);

#endif
