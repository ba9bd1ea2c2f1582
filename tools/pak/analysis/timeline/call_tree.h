/* The call tree of all ranks so far, with the figures of those since call_tree_next_rank. */
#ifndef PAK_ANALYSIS_TIMELINE_CALL_TREE_H
#define PAK_ANALYSIS_TIMELINE_CALL_TREE_H

#include "analysis/timeline/selection.h"
#include "model/samples.h"
#include "report/profile.h"

/* The roots are the components, with their timers. MPI calls and exchanges have a root each,
 * since their time is also within the timers. A zeroed struct is empty. */
struct call_tree {
    struct pak_profile paths; /* a sampled function's name here is only a key */
    int *used;                /* the nodes whose `stats` the current rank has added to */
    size_t used_count;
    struct pak_numbering sampled; /* the nodes that are sampled functions */
};

/* Both add one snapshot to the current rank: its totals, or its rows within the window. */
void call_tree_add_totals(struct call_tree *tree, struct pak_snapshot const *snapshot);
void call_tree_add_window(struct call_tree *tree, struct timeline_selection const *selection,
                          struct pak_snapshot const *snapshot);

/* Adds a process's sampled paths to the current rank, under the root of that name. */
void call_tree_add_samples(struct call_tree *tree, char const *root,
                           struct pak_sample_tree const *sampled);

/* The samples must be finished. */
char const *call_tree_label(struct call_tree const *tree, struct pak_samples const *samples,
                            int node);

/* Whether a root is a component, and not that of the MPI calls or of the exchanges. */
bool call_tree_is_component(struct call_tree const *tree, int root);

void call_tree_next_rank(struct call_tree *tree);
void call_tree_free(struct call_tree *tree);

#endif
