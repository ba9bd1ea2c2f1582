/* The call tree of all ranks so far, with the figures of the rank in hand. */
#ifndef PAK_ANALYSIS_TIMELINE_CALL_TREE_H
#define PAK_ANALYSIS_TIMELINE_CALL_TREE_H

#include "render/export/export.h"
#include "report/profile.h"

/* The roots are the components, with their timers. MPI calls and exchanges have a root each,
 * since their time is also within the timers. */
struct pak_hatchet_tree {
    struct pak_profile paths;
    int *used; /* the nodes whose `stats` the rank in hand has added to */
    size_t used_count;
};

/* Both add one snapshot to the rank in hand: its totals, or its rows within the window. */
void pak_hatchet_add_totals(struct pak_hatchet_tree *tree, struct pak_snapshot const *snapshot);
void pak_hatchet_add_window(struct pak_hatchet_tree *tree, struct pak_export const *export,
                            struct pak_snapshot const *snapshot);

void pak_hatchet_next_rank(struct pak_hatchet_tree *tree);
void pak_hatchet_tree_free(struct pak_hatchet_tree *tree);

#endif
