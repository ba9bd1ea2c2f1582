/* What the formats that hold call paths, and no single events, share. */
#ifndef PAK_RENDER_EXPORT_PROFILE_H
#define PAK_RENDER_EXPORT_PROFILE_H

#include "analysis/timeline/call_tree.h"
#include "render/export/export.h"

/* Set the first two, and zero the rest. */
struct export_profile {
    struct timeline_selection const *selection;
    bool wants_no_samples;
    struct call_tree tree;
    struct pak_samples samples; /* none with a window, since samples have no times */

    size_t snapshots;
    size_t unfinished;
    size_t without_totals;
    bool omits_samples;
};

/* Takes the snapshots. Returns false after a message, or on run->refusal. */
bool export_profile_visit(struct timeline_selection const *selection, pak_process_visitor *visit,
                          void *context);

/* Adds the timers to `tree` and the samples to `samples`. False if it is not selected. */
bool export_profile_add(struct export_profile *profile, struct pak_process const *process);

/* Finishes the samples, and says on stderr what the figures lack. */
void export_profile_finish(struct export_profile *profile);

void export_profile_free(struct export_profile *profile);

#endif
