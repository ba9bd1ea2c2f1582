/* Merges the ranks' folded stacks into one tree, outermost frames at the root. Ranks that end at
 * one node are at the same place, and the odd ones out are those on the thinnest branches. */
#ifndef PAK_ANALYSIS_HANG_STACK_TREE_H
#define PAK_ANALYSIS_HANG_STACK_TREE_H

#include "analysis/hang/threads.h"
#include "util/numbering.h"

/* A zeroed struct is empty. */
struct hang_stack_tree {
    struct pak_numbering numbering;
    struct hang_branch *branches;
};

/* Adds a rank below that root, which may be any number. Returns the node at which it ends. */
size_t hang_stack_tree_add(struct hang_stack_tree *tree, struct pak_pool *pool, size_t root,
                           struct hang_threads const *threads);

/* Orders two nodes by how few ranks take each one's way, from where their ways part. */
int hang_stack_tree_order(struct hang_stack_tree const *tree, size_t a, size_t b);

void hang_stack_tree_free(struct hang_stack_tree *tree);

#endif
