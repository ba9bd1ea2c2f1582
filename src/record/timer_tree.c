#include "record/timer_tree.h"

enum { BUCKETS_PER_NODE = 4, INITIAL_BUCKETS = 256, NODES_PER_BLOCK = 16 };

/* It is 36 years, and leaves room for sums. */
#define MOST_ADDED (PAK_FOREVER / 8)

/* A node takes an odd number of cache lines, so that first lines spread over all sets of a cache.
 * From malloc they lie 256 bytes apart, and 128 of them fill a first-level cache. */
enum { NODE_STRIDE = 3 * PAK_CACHE_LINE };
_Static_assert(sizeof(struct pak_timer_node) <= NODE_STRIDE, "a node fits its place in a block");
_Static_assert(offsetof(struct pak_timer_node, event) == PAK_CACHE_LINE, "the hot part is a line");

void pak_timer_tree_init(struct pak_timer_tree *tree)
{
    tree->root.timer = -1;
    tree->root.index = -1;
    tree->newest = tree->base = &tree->root;
    tree->buckets = &tree->only_bucket;
    atomic_init(&tree->top, &tree->root);
    atomic_init(&tree->last_switch, 1); /* so that no start is 0 */
}

static void free_buckets(struct pak_timer_tree *tree)
{
    if (tree->buckets != &tree->only_bucket)
        pak_free(tree->buckets);
}

void pak_timer_tree_destroy(struct pak_timer_tree *tree)
{
    struct pak_timer_node *block = NULL;
    for (struct pak_timer_node *node = PAK_GET(tree->root.next); node; node = PAK_GET(node->next)) {
        pak_free(PAK_GET(node->added));
        if (node->index % NODES_PER_BLOCK == 0) {
            pak_free(block);
            block = node;
        }
    }
    pak_free(block);
    free_buckets(tree);
    pak_free(tree->refused_by_timer);
}

static void link_in_bucket(struct pak_timer_tree *tree, struct pak_timer_node *node)
{
    struct pak_timer_node **const bucket =
        pak_timer_tree_bucket(tree, node->parent_key, node->timer);
    node->next_in_bucket = *bucket;
    *bucket = node;
}

static int grow_buckets(struct pak_timer_tree *tree)
{
    uint32_t const count = tree->bucket_mask ? 2 * (tree->bucket_mask + 1) : INITIAL_BUCKETS;
    struct pak_timer_node **const buckets =
        pak_allocate_zeroed(count, sizeof(struct pak_timer_node *));
    if (!buckets)
        return PAK_ERR_NO_MEMORY;
    free_buckets(tree);
    tree->buckets = buckets;
    tree->bucket_mask = count - 1;
    for (struct pak_timer_node *node = PAK_GET(tree->root.next); node; node = PAK_GET(node->next))
        link_in_bucket(tree, node);
    return 0;
}

/* An ancestor is idle only if timers have crossed. Starting it again keeps timers that overlap in
 * turn (start a, start b, stop a, start a, ...) from nesting for ever. */
static struct pak_timer_node *find_idle_ancestor(struct pak_timer_tree *tree, int timer)
{
    struct pak_timer_node *node = PAK_GET(tree->top);
    while (node && node != tree->base && (node->timer != timer || PAK_GET(node->start) != 0))
        node = node->parent;
    return node == tree->base ? NULL : node;
}

/* Both steps are invertible, so no two nodes share a key. The root's is 0. */
static uint32_t key_of(int index)
{
    uint32_t const product = (uint32_t)(index + 1) * UINT32_C(0x9E3779B1);
    return product ^ product >> 16;
}

static struct pak_timer_node *allocate_node(struct pak_timer_tree *tree, int index)
{
    if (index % NODES_PER_BLOCK == 0)
        return pak_allocate_lines((size_t)NODES_PER_BLOCK * NODE_STRIDE);
    return (struct pak_timer_node *)(void *)((char *)tree->newest + NODE_STRIDE);
}

static int add_child(struct pak_timer_tree *tree, int timer, struct pak_name const *name,
                     struct pak_timer_node **child)
{
    struct pak_timer_node *const top = PAK_GET(tree->top);
    struct pak_timer_node *const parent = top == &tree->root ? tree->base : top;
    int const index = tree->newest->index + 1;
    if (parent->depth == PAK_MAX_OPEN_EVENTS)
        return PAK_ERR_TOO_MANY_OPEN;
    if (index == PAK_MAX_CALL_PATHS)
        return PAK_ERR_TOO_MANY_PATHS;
    if ((uint32_t)index * BUCKETS_PER_NODE >= tree->bucket_mask && grow_buckets(tree) < 0)
        return PAK_ERR_NO_MEMORY;
    struct pak_timer_node *const node = allocate_node(tree, index);
    if (!node)
        return PAK_ERR_NO_MEMORY;

    node->parent = parent;
    node->parent_key = parent->key;
    node->timer = timer;
    node->index = index;
    node->key = key_of(index);
    node->name = name;
    node->depth = parent->depth + 1;
    for (struct pak_timer_node const *above = parent;
         above && above != tree->base && !node->is_recursive; above = above->parent)
        node->is_recursive = above->timer == timer;
    link_in_bucket(tree, node);
    PAK_PUBLISH(tree->newest->next, node);
    tree->newest = node;
    *child = node;
    return 0;
}

static void set_base(struct pak_timer_tree *tree, struct pak_timer_node *base)
{
    tree->base = base;
    tree->root.key = base == &tree->root ? 0 : base->key;
}

void pak_timer_tree_follow(struct pak_timer_tree *tree, struct pak_timer_node const *path)
{
    tree->followed = path;
    set_base(tree, &tree->root);
    while (path && tree->base->depth < path->depth) {
        struct pak_timer_node const *step = path;
        while (step->depth > tree->base->depth + 1)
            step = step->parent;
        struct pak_timer_node *stand_in = pak_timer_tree_find(tree, step->timer);
        if (!stand_in && add_child(tree, step->timer, step->name, &stand_in) < 0) {
            set_base(tree, &tree->root);
            return;
        }
        set_base(tree, stand_in);
    }
}

/* The timers from before the fork keep running, and those since have at least the team's level. So
 * the answer is the same wherever the thread has got to. */
struct pak_timer_node *pak_timer_tree_fork_point(struct pak_timer_tree *tree, int level)
{
    struct pak_timer_node *node = NULL;
    if (level == 1)
        node = PAK_ACQUIRE(tree->serial_top);
    else
        for (node = PAK_ACQUIRE(tree->top); PAK_GET(node->level) >= level;)
            node = node->parent;
    return node == &tree->root ? NULL : node;
}

static void note_refusal(struct pak_timer_tree *tree, int timer)
{
    if (!tree->refused_by_timer)
        tree->refused_by_timer = pak_allocate_zeroed(PAK_MAX_NAMES + 1, sizeof(uint64_t));
    if (tree->refused_by_timer) {
        tree->refused_by_timer[timer]++;
        tree->refused_starts++;
        PAK_SET(tree->is_special, true);
    }
}

int pak_timer_tree_resolve(struct pak_timer_tree *tree, int timer, struct pak_name const *name,
                           struct pak_timer_node **node)
{
    *node = pak_timer_tree_find(tree, timer);
    if (!*node)
        *node = find_idle_ancestor(tree, timer);
    int const status = *node ? 0 : add_child(tree, timer, name, node);
    if (status < 0)
        note_refusal(tree, timer);
    return status;
}

int pak_timer_tree_add_time(struct pak_timer_tree *tree, int timer, struct pak_name const *name,
                            pak_ns_t time)
{
    struct pak_timer_node *node = pak_timer_tree_find(tree, timer);
    int const status = node ? 0 : add_child(tree, timer, name, &node);
    if (status < 0)
        return status;
    if (!PAK_GET(node->added))
        PAK_PUBLISH(node->added, pak_allocate_zeroed(1, sizeof(struct pak_added_time)));
    struct pak_added_time *const added = PAK_GET(node->added);
    if (!added)
        return PAK_ERR_NO_MEMORY;
    PAK_ADD(node->calls, 1);
    PAK_SET(added->sum, pak_ns_min(PAK_GET(added->sum) + time, MOST_ADDED));
    for (int period = 0; period < PAK_PERIOD_COUNT; period++)
        pak_duration_range_add(&added->ranges[period], (uint64_t)time);
    return 0;
}

pak_ticks_t pak_timer_tree_switch_time(struct pak_timer_tree *tree, pak_ticks_t now)
{
    pak_pause_t const pause = PAK_GET(tree->pause);
    pak_ticks_t const last = PAK_GET(tree->last_switch);
    return pak_is_paused(pause) || last <= pak_timer_time(pause, now) ? now
                                                                      : last + (pak_ticks_t)pause;
}

pak_ticks_t pak_timer_tree_start(struct pak_timer_tree *tree, struct pak_timer_node *node,
                                 pak_ticks_t now)
{
    pak_pause_t const pause = PAK_GET(tree->pause);
    if (pak_is_paused(pause)) {
        PAK_SET(tree->is_special, true); /* The pausing thread's store may not be visible yet. */
        PAK_SET(node->is_uncounted, true);
    } else {
        PAK_ADD(node->calls, 1);
    }
    pak_timer_tree_enter(tree, node, pak_timer_time(pause, now));
    return pak_timer_tree_switch_time(tree, now);
}

static void end_call(struct pak_timer_tree *tree, struct pak_timer_node *node, pak_ticks_t now)
{
    pak_timer_tree_note_stop(tree, node);
    if (PAK_GET(node->is_uncounted)) {
        bool const has_time = now > PAK_GET(node->start);
        PAK_SET(node->is_uncounted, false);
        if (!has_time) {
            PAK_SET(node->start, 0);
            return;
        }
        PAK_PUBLISH(node->calls, PAK_GET(node->calls) + 1);
    }
    pak_timer_tree_finish(tree, node, now);
}

int pak_timer_tree_stop(struct pak_timer_tree *tree, int timer, pak_ticks_t now,
                        struct pak_timer_node **node)
{
    if (tree->refused_starts > 0 && tree->refused_by_timer[timer] > 0) {
        tree->refused_by_timer[timer]--;
        tree->refused_starts--;
        return PAK_NOT_RECORDED;
    }

    struct pak_timer_node *const top = PAK_GET(tree->top);
    struct pak_timer_node *above = NULL;
    for (*node = top; *node && (*node)->timer != timer; *node = (*node)->below)
        above = *node;
    if (!*node)
        return PAK_ERR_NOT_RUNNING;

    end_call(tree, *node,
             pak_timer_tree_advance(tree, top, pak_timer_time(PAK_GET(tree->pause), now)));
    if (above)
        above->below = (*node)->below;
    else
        PAK_PUBLISH(tree->top, top->below);
    return 0;
}

void pak_timer_tree_unwind(struct pak_timer_tree *tree)
{
    while (PAK_GET(tree->top) != &tree->root) {
        struct pak_timer_node *const top = PAK_GET(tree->top);
        top->event = NULL;
        end_call(tree, top, PAK_GET(tree->last_switch));
        PAK_PUBLISH(tree->top, top->below);
    }
    pak_free(tree->refused_by_timer);
    tree->refused_by_timer = NULL;
    tree->refused_starts = 0;
}

static pak_ticks_t time_since(pak_ticks_t start, pak_ticks_t now)
{
    return now > start ? now - start : 0;
}

struct pak_timer_sample pak_timer_tree_sample(struct pak_timer_tree *tree,
                                              struct pak_timer_node *node, pak_ticks_t now)
{
    now = pak_timer_time(PAK_GET(tree->pause), now);
    struct pak_added_time *const added = PAK_ACQUIRE(node->added);
    struct pak_timer_sample sample = {0};
    sample.calls = PAK_ACQUIRE(node->calls);
    sample.mpi = PAK_GET(node->mpi);
    sample.exchanges = PAK_GET(node->exchanges);
    sample.added = added ? PAK_GET(added->sum) : 0;
    sample.exclusive = PAK_GET(node->exclusive);
    sample.inclusive = PAK_ACQUIRE(node->inclusive);
    pak_ticks_t const start = PAK_GET(node->start);
    sample.running = start != 0;
    if (sample.running)
        sample.inclusive += time_since(start, now);
    bool const is_uncounted = PAK_GET(node->is_uncounted);
    if (sample.running && is_uncounted && now > start)
        sample.calls++;
    sample.is_latest_counted = sample.running && sample.calls > 0 && (!is_uncounted || now > start);
    if (PAK_GET(tree->top) == node)
        sample.exclusive += time_since(PAK_GET(tree->last_switch), now);
    if (sample.exclusive > sample.inclusive) /* the owner moved on between the loads */
        sample.exclusive = sample.inclusive;
    return sample;
}

struct pak_extremes pak_timer_node_extremes(struct pak_timer_node *node, enum pak_period period,
                                            uint64_t slope)
{
    struct pak_extremes extremes = pak_duration_range_read(&node->ranges[period]);
    extremes.shortest = pak_clock_scale((pak_ticks_t)extremes.shortest, slope);
    extremes.longest = pak_clock_scale((pak_ticks_t)extremes.longest, slope);
    struct pak_added_time *const added = PAK_ACQUIRE(node->added);
    if (added)
        pak_extremes_cover(&extremes, pak_duration_range_read(&added->ranges[period]));
    return extremes;
}

void pak_timer_tree_note_reset(struct pak_timer_tree *tree, pak_ticks_t now)
{
    PAK_SET(tree->reset_at, pak_timer_time(PAK_GET(tree->pause), now));
}

void pak_timer_node_forget_extremes(struct pak_timer_node *node)
{
    struct pak_added_time *const added = PAK_ACQUIRE(node->added);
    if (added)
        pak_duration_range_clear(&added->ranges[PAK_SINCE_RESET]);
    pak_duration_range_clear(&node->ranges[PAK_SINCE_RESET]);
    PAK_PUBLISH(node->usual_limit, 0);
}
