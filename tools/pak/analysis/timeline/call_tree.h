/* The call tree of all ranks so far, with the figures of the current rank. */
#ifndef PAK_ANALYSIS_TIMELINE_CALL_TREE_H
#define PAK_ANALYSIS_TIMELINE_CALL_TREE_H

#include "analysis/timeline/selection.h"
#include "report/profile.h"

/* The roots are the components, with their timers. MPI calls and exchanges have a root each,
 * since their time is also within the timers. */
struct call_tree {
    struct pak_profile paths;
    int *used; /* the nodes whose `stats` the current rank has added to */
    size_t used_count;
};

/* Both add one snapshot to the current rank: its totals, or its rows within the window. */
void call_tree_add_totals(struct call_tree *tree, struct pak_snapshot const *snapshot);
void call_tree_add_window(struct call_tree *tree, struct timeline_selection const *selection,
                          struct pak_snapshot const *snapshot);

void call_tree_next_rank(struct call_tree *tree);
void call_tree_free(struct call_tree *tree);

#endif
