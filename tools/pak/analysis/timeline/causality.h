/* How well the exported ranks' times can be compared: by their clock readings, and by whether
 * anything arrives before it has left. No time is moved to hide that. */
#ifndef PAK_ANALYSIS_TIMELINE_CAUSALITY_H
#define PAK_ANALYSIS_TIMELINE_CAUSALITY_H

#include "analysis/timeline/sources.h"

struct export_causality {
    bool has_several_clocks;
    bool rests_on_wall_clocks;
    pak_ns_t estimate; /* by the readings, between any two ranks */
    uint64_t early_count;
    pak_ns_t earliest; /* by how much the worst of them ends before its send starts */
};

struct export_causality export_causality_new(struct export_sources const *sources);

bool export_share_clock(struct export_source const *a, struct export_source const *b);

void export_causality_check(struct export_causality *causality, pak_ns_t sent, pak_ns_t received);

/* No receive that was checked ends before its send starts by more than this. */
pak_ns_t export_uncertainty(struct export_causality const *causality);

/* Whether a user would want to hear of it, unlike on one host. */
bool export_uncertainty_matters(struct export_causality const *causality);

/* "times of different ranks are uncertain by 1.2 ms", and any early receives; to be freed. */
char *export_uncertainty_text(struct export_causality const *causality);

/* Says it on stderr, with the remedy, if it matters. */
void export_causality_tell(struct export_causality const *causality);

#endif
