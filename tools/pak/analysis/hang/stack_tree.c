#include "analysis/hang/stack_tree.h"

#include "util/memory.h"
#include "util/sort.h"

#include <stdlib.h>

struct hang_branch {
    size_t parent;
    size_t depth; /* 0 for a root */
    size_t ranks;
};

static size_t pass_through(struct hang_stack_tree *tree, size_t parent, size_t depth,
                           char const *text)
{
    size_t node = 0;
    struct pak_key const key = {.texts = {text}, .numbers = {(int64_t)parent, (int64_t)depth}};
    if (pak_number(&tree->numbering, &key, &node)) {
        tree->branches = pak_grow(tree->branches, node, sizeof *tree->branches);
        tree->branches[node] = (struct hang_branch){parent, depth, 0};
    }
    tree->branches[node].ranks++;
    return node;
}

/* A last step without a text keeps a rank apart from those that go on further. */
size_t hang_stack_tree_add(struct hang_stack_tree *tree, struct pak_pool *pool, size_t root,
                           struct hang_threads const *threads)
{
    size_t depth = 0;
    size_t node = pass_through(tree, root, depth++, NULL);
    for (size_t i = 0; i < threads->count && hang_thread_is_telling(&threads->items[i]); i++)
        for (char const *line = threads->items[i].key, *end; (end = strchr(line, '\n'));
             line = end + 1)
            node =
                pass_through(tree, node, depth++, pak_pool_keep(pool, line, (size_t)(end - line)));
    return pass_through(tree, node, depth, NULL);
}

int hang_stack_tree_order(struct hang_stack_tree const *tree, size_t a, size_t b)
{
    struct hang_branch const *const branches = tree->branches;
    while (branches[a].depth > branches[b].depth)
        a = branches[a].parent;
    while (branches[b].depth > branches[a].depth)
        b = branches[b].parent;
    while (branches[a].depth > 0 && branches[a].parent != branches[b].parent) {
        a = branches[a].parent;
        b = branches[b].parent;
    }
    int const order = PAK_ORDER(branches[a].ranks, branches[b].ranks);
    return order ? order : PAK_ORDER(a, b);
}

void hang_stack_tree_free(struct hang_stack_tree *tree)
{
    pak_numbering_free(&tree->numbering);
    free(tree->branches);
}
