#include "record/timer_tree.h"

#include "base/hash.h"
#include "base/memory.h"

enum { INITIAL_TABLE_SIZE = 64 };

void pak_timer_tree_init(struct pak_timer_tree *tree)
{
    tree->root.timer = -1;
    tree->root.index = -1;
    tree->newest = &tree->root;
    atomic_init(&tree->top, &tree->root);
    atomic_init(&tree->last_switch, 1); /* so that no start is 0 */
}

void pak_timer_tree_destroy(struct pak_timer_tree *tree)
{
    struct pak_timer_node *node = PAK_GET(tree->root.next);
    while (node) {
        struct pak_timer_node *const next = PAK_GET(node->next);
        free(node);
        node = next;
    }
    free(tree->buckets);
    free(tree->slots);
}

static int cover_timer(struct pak_timer_tree *tree, int timer)
{
    if ((unsigned)timer < tree->slot_count)
        return 0;
    unsigned const count = 2 * (unsigned)timer + INITIAL_TABLE_SIZE;
    struct pak_timer_slot *const slots = pak_allocate_zeroed(count, sizeof *slots);
    if (!slots)
        return PAK_ERR_NO_MEMORY;
    for (unsigned i = 0; i < count; i++)
        slots[i] = i < tree->slot_count ? tree->slots[i] : (struct pak_timer_slot){&tree->root, 0};
    free(tree->slots);
    tree->slots = slots;
    tree->slot_count = count;
    return 0;
}

static struct pak_timer_node **bucket_of(struct pak_timer_tree *tree,
                                         struct pak_timer_node const *parent, int timer)
{
    uint64_t const hash = pak_hash_word((uint64_t)parent->index << 32, (uint64_t)timer);
    return &tree->buckets[hash & (tree->bucket_count - 1)];
}

static void link_in_bucket(struct pak_timer_tree *tree, struct pak_timer_node *node)
{
    struct pak_timer_node **const bucket = bucket_of(tree, node->parent, node->timer);
    node->next_in_bucket = *bucket;
    *bucket = node;
}

static int grow_buckets(struct pak_timer_tree *tree)
{
    size_t const count = tree->bucket_count ? 2 * tree->bucket_count : INITIAL_TABLE_SIZE;
    struct pak_timer_node **const buckets =
        pak_allocate_zeroed(count, sizeof(struct pak_timer_node *));
    if (!buckets)
        return PAK_ERR_NO_MEMORY;
    free(tree->buckets);
    tree->buckets = buckets;
    tree->bucket_count = count;
    for (struct pak_timer_node *node = PAK_GET(tree->root.next); node; node = PAK_GET(node->next))
        link_in_bucket(tree, node);
    return 0;
}

static bool is_idle_node_of(struct pak_timer_node *node, int timer)
{
    return node->timer == timer && PAK_GET(node->start) == 0;
}

static struct pak_timer_node *find_idle(struct pak_timer_tree *tree, int timer)
{
    struct pak_timer_node *const top = PAK_GET(tree->top);
    if (tree->buckets)
        for (struct pak_timer_node *node = *bucket_of(tree, top, timer); node;
             node = node->next_in_bucket)
            if (node->parent == top && is_idle_node_of(node, timer))
                return node;

    /* Only crossing leaves an ancestor idle. Going back to it keeps timers that
     * leapfrog (start a, start b, stop a, start a, ...) from nesting for ever. */
    for (struct pak_timer_node *node = top; node; node = node->parent)
        if (is_idle_node_of(node, timer))
            return node;
    return NULL;
}

static int add_child(struct pak_timer_tree *tree, int timer, struct pak_name const *name,
                     struct pak_timer_node **child)
{
    struct pak_timer_node *const parent = PAK_GET(tree->top);
    int const index = tree->newest->index + 1;
    if (parent->depth == PAK_MAX_OPEN_EVENTS)
        return PAK_ERR_TOO_MANY_OPEN;
    if (index == PAK_MAX_CALL_PATHS)
        return PAK_ERR_TOO_MANY_PATHS;
    if ((size_t)index >= tree->bucket_count && grow_buckets(tree) < 0)
        return PAK_ERR_NO_MEMORY;
    struct pak_timer_node *const node = pak_allocate_zeroed(1, sizeof *node);
    if (!node)
        return PAK_ERR_NO_MEMORY;

    node->parent = parent;
    node->timer = timer;
    node->index = index;
    node->name = name;
    node->depth = parent->depth + 1;
    link_in_bucket(tree, node);
    PAK_PUBLISH(tree->newest->next, node);
    tree->newest = node;
    *child = node;
    return 0;
}

int pak_timer_tree_resolve(struct pak_timer_tree *tree, int timer, struct pak_name const *name,
                           struct pak_timer_node **node)
{
    if (cover_timer(tree, timer) < 0)
        return PAK_ERR_NO_MEMORY;
    struct pak_timer_slot *const slot = &tree->slots[timer];
    *node = find_idle(tree, timer);
    int const status = *node ? 0 : add_child(tree, timer, name, node);
    if (status < 0) {
        slot->refused_starts++;
        tree->refused_starts++;
        return status;
    }
    slot->last_used = *node;
    return 0;
}

int pak_timer_tree_stop(struct pak_timer_tree *tree, int timer, pak_ticks_t now,
                        struct pak_timer_node **node)
{
    if ((unsigned)timer >= tree->slot_count)
        return PAK_ERR_NOT_RUNNING;
    if (tree->slots[timer].refused_starts > 0) {
        tree->slots[timer].refused_starts--;
        tree->refused_starts--;
        return PAK_NOT_RECORDED;
    }

    struct pak_timer_node *const top = PAK_GET(tree->top);
    struct pak_timer_node *above = NULL;
    for (*node = top; *node && (*node)->timer != timer; *node = (*node)->below)
        above = *node;
    if (!*node)
        return PAK_ERR_NOT_RUNNING;

    if (above) {
        pak_timer_node_finish(*node, pak_timer_tree_advance(tree, top, now));
        above->below = (*node)->below;
    } else {
        pak_timer_tree_pop(tree, top, now);
    }
    return 0;
}

void pak_timer_tree_unwind(struct pak_timer_tree *tree)
{
    while (PAK_GET(tree->top) != &tree->root) {
        struct pak_timer_node *const top = PAK_GET(tree->top);
        top->event = NULL;
        pak_timer_tree_pop(tree, top, 0);
    }
    for (unsigned i = 0; i < tree->slot_count; i++)
        tree->slots[i].refused_starts = 0;
    tree->refused_starts = 0;
}

static pak_ticks_t time_since(pak_ticks_t start, pak_ticks_t now)
{
    return now > start ? now - start : 0;
}

struct pak_timer_sample pak_timer_tree_sample(struct pak_timer_tree *tree,
                                              struct pak_timer_node *node, pak_ticks_t now)
{
    struct pak_timer_sample sample = {.calls = PAK_GET(node->calls)};
    sample.exclusive = PAK_GET(node->exclusive);
    sample.inclusive = PAK_ACQUIRE(node->inclusive);
    pak_ticks_t const start = PAK_GET(node->start);
    sample.running = start != 0;
    if (sample.running)
        sample.inclusive += time_since(start, now);
    if (PAK_GET(tree->top) == node)
        sample.exclusive += time_since(PAK_GET(tree->last_switch), now);
    if (sample.exclusive > sample.inclusive) /* the owner moved on between the loads */
        sample.exclusive = sample.inclusive;
    return sample;
}
