/* One thread's call tree. It reads no clock: callers pass the time. That is on the timers' clock
 * of pause.h for the inline functions, and on the real one for the others.
 *
 * A node is a call path. The running ones form a stack, which follows the tree until
 * timers cross. An interval belongs whole to the path where it started, and exclusive
 * time goes to whichever node is on top of the stack.
 *
 * The outermost timers start under the `base`. That is the root, or a stand-in for a path of
 * another thread: see teams.h. */
#ifndef PAK_RECORD_TIMER_TREE_H
#define PAK_RECORD_TIMER_TREE_H

#include "base/memory.h"
#include "record/clock.h"
#include "record/extremes.h"
#include "record/names.h"
#include "record/pause.h"

struct pak_open_event;

/* What a start does besides timing. */
enum pak_timer_tracing {
    PAK_TIMER_UNDECIDED, /* until the path is first started */
    PAK_TIMER_UNTRACED,
    PAK_TIMER_TRACED,
    PAK_TIMER_FILTERED
};

/* What pak_add_time has given a path. It stays in ns, so that it is reported as it was given. */
struct pak_added_time {
    _Atomic pak_ns_t sum;
    struct pak_duration_range ranges[PAK_PERIOD_COUNT];
};

struct pak_timer_node {
    /* One cache line, which is all that an untraced start or stop needs. */
    uint32_t parent_key;
    int timer;
    uint32_t key;          /* unique in the tree, and well mixed: it picks the children's buckets */
    uint8_t tracing;       /* an enum pak_timer_tracing */
    _Atomic uint8_t level; /* OpenMP's, at the latest start */
    atomic_bool is_uncounted;  /* it started in a pause, and is not yet among the calls */
    _Atomic pak_ticks_t start; /* 0 unless running */
    _Atomic uint64_t calls;
    _Atomic pak_ticks_t inclusive;
    _Atomic pak_ticks_t exclusive;
    struct pak_timer_node *below; /* on the stack */
    /* A call that takes from `usual_least` to below `usual_limit` changes none of the `ranges`. */
    _Atomic uint32_t usual_least;
    _Atomic uint32_t usual_limit;

    struct pak_open_event *event; /* the running interval's, if traced */
    struct pak_name const *name;
    /* These are of the calls that ended while it was the top. An exchange includes its MPI. */
    _Atomic pak_ticks_t mpi;
    _Atomic pak_ticks_t exchanges;
    struct pak_timer_node *parent;
    struct pak_timer_node *next_in_bucket;
    _Atomic(struct pak_timer_node *) next; /* in order of creation */
    int index;                             /* likewise, so after the parent's; -1 for the root */
    int depth;
    bool is_recursive; /* its time is also in an ancestor with the same timer */
    struct pak_duration_range ranges[PAK_PERIOD_COUNT];
    _Atomic(struct pak_added_time *) added; /* or NULL */
};

struct pak_timer_tree {
    _Atomic(struct pak_timer_node *) top;
    _Atomic pak_ticks_t last_switch; /* when the top last changed */
    _Atomic pak_pause_t pause;       /* the recorder's, which any thread may set */
    struct pak_timer_node **buckets;
    uint32_t bucket_mask;
    /* It is set for good by OpenMP, a pause or a refused start, so that other programs' calls need
     * one test for all three. */
    atomic_bool is_special;
    bool has_openmp;         /* each start then needs pak_timer_tree_note_level */
    uint64_t refused_starts; /* whose stops are still to come */
    uint64_t *refused_by_timer;
    _Atomic pak_ticks_t reset_at;
    struct pak_timer_node *newest;
    struct pak_timer_node *only_bucket;    /* until there is a node */
    struct pak_timer_node *base;           /* the root has its key */
    struct pak_timer_node const *followed; /* what the base stands in for, or NULL */
    struct pak_timer_node root;

    /* The innermost running timer that started outside parallel regions. Workers read it at each
     * outermost start, so it has a cache line that does not change while they run. */
    char before_serial_top[PAK_CACHE_LINE];
    _Atomic(struct pak_timer_node *) serial_top;
    char after_serial_top[PAK_CACHE_LINE];
};

#define PAK_FOR_EACH_TIMER_NODE(node, tree)                                                        \
    for (struct pak_timer_node * (node) = PAK_ACQUIRE((tree)->root.next); (node);                  \
         (node) = PAK_ACQUIRE((node)->next))

/* `tree` must be all zero. */
void pak_timer_tree_init(struct pak_timer_tree *tree);
void pak_timer_tree_destroy(struct pak_timer_tree *tree);

PAK_INLINE struct pak_timer_node **pak_timer_tree_bucket(struct pak_timer_tree *tree,
                                                         uint32_t parent_key, int timer)
{
    return &tree->buckets[(parent_key + (uint32_t)timer) & tree->bucket_mask];
}

/* The node to start for this timer, if the top has one already. */
PAK_INLINE struct pak_timer_node *pak_timer_tree_find(struct pak_timer_tree *tree, int timer)
{
    uint32_t const key = PAK_GET(tree->top)->key;
    struct pak_timer_node *node = *pak_timer_tree_bucket(tree, key, timer);
    while (node && PAK_UNLIKELY(node->parent_key != key || node->timer != timer ||
                                PAK_GET(node->start) != 0))
        node = node->next_in_bucket;
    return node;
}

/* Finds or creates the node to start. A refused start is remembered, so that its stop
 * does not end an outer interval of the same timer. */
int pak_timer_tree_resolve(struct pak_timer_tree *tree, int timer, struct pak_name const *name,
                           struct pak_timer_node **node);

/* Makes a stand-in for another tree's path the base or, with NULL or without room, the root. No
 * timer may be running. */
void pak_timer_tree_follow(struct pak_timer_tree *tree, struct pak_timer_node const *path);

/* Call it before the node's push. */
PAK_INLINE void pak_timer_tree_note_level(struct pak_timer_tree *tree, struct pak_timer_node *node,
                                          int level)
{
    PAK_SET(node->level, (uint8_t)(level < UINT8_MAX ? level : UINT8_MAX));
    if (level == 0)
        PAK_PUBLISH(tree->serial_top, node);
}

/* With OpenMP, call it before the node's pop. */
PAK_INLINE void pak_timer_tree_note_stop(struct pak_timer_tree *tree, struct pak_timer_node *node)
{
    if (PAK_GET(tree->serial_top) == node)
        PAK_PUBLISH(tree->serial_top, node->below);
}

/* The path that was running when the tree's thread forked its team of that level, or NULL. Any
 * thread of the team may call this. */
struct pak_timer_node *pak_timer_tree_fork_point(struct pak_timer_tree *tree, int level);

/* Charges the time since the last switch to the top, and returns a `now` that has not
 * gone backwards, as a counter may when the thread changes core. */
PAK_INLINE pak_ticks_t pak_timer_tree_advance(struct pak_timer_tree *tree,
                                              struct pak_timer_node *top, pak_ticks_t now)
{
    pak_ticks_t const last = PAK_GET(tree->last_switch);
    now = now > last ? now : last;
    PAK_SET(tree->last_switch, now);
    PAK_ADD(top->exclusive, now - last);
    return now;
}

PAK_INLINE pak_ticks_t pak_timer_tree_enter(struct pak_timer_tree *tree,
                                            struct pak_timer_node *node, pak_ticks_t now)
{
    struct pak_timer_node *const top = PAK_GET(tree->top);
    now = pak_timer_tree_advance(tree, top, now);
    node->below = top;
    PAK_SET(node->start, now);
    PAK_PUBLISH(tree->top, node);
    return now;
}

/* It is not for a pause. */
PAK_INLINE pak_ticks_t pak_timer_tree_push(struct pak_timer_tree *tree, struct pak_timer_node *node,
                                           pak_ticks_t now)
{
    PAK_ADD(node->calls, 1);
    return pak_timer_tree_enter(tree, node, now);
}

/* Starts the node, paused or not. Returns a real time that is not before the previous switch. */
pak_ticks_t pak_timer_tree_start(struct pak_timer_tree *tree, struct pak_timer_node *node,
                                 pak_ticks_t now);

/* The limits are narrowed before the ranges are read, and a reset clears them after the ranges. So
 * a race cannot leave limits that hide calls from an empty range. */
PAK_INLINE void pak_timer_tree_note_unusual(struct pak_timer_tree *tree,
                                            struct pak_timer_node *node, pak_ticks_t start,
                                            pak_ticks_t now)
{
    pak_ticks_t const duration = now - start;
    pak_ticks_t const reset_at = PAK_GET(tree->reset_at);
    if (start >= reset_at && duration < UINT32_MAX) {
        uint32_t const limit = PAK_GET(node->usual_limit);
        if (limit == 0 || duration < PAK_GET(node->usual_least))
            PAK_SET(node->usual_least, (uint32_t)duration);
        if (duration >= limit)
            PAK_SET(node->usual_limit, (uint32_t)duration + 1);
    }
    pak_duration_range_add(&node->ranges[PAK_WHOLE_RUN], duration);
    if (now >= reset_at)
        pak_duration_range_add(&node->ranges[PAK_SINCE_RESET],
                               start >= reset_at ? duration : now - reset_at);
}

PAK_INLINE void pak_timer_tree_finish(struct pak_timer_tree *tree, struct pak_timer_node *node,
                                      pak_ticks_t now)
{
    pak_ticks_t const start = PAK_GET(node->start);
    pak_ticks_t const duration = now - start;
    /* In this order a racing sample may miss the interval, but cannot count it twice. */
    PAK_SET(node->start, 0);
    atomic_thread_fence(memory_order_release);
    PAK_ADD(node->inclusive, duration);
    if (PAK_UNLIKELY((uint32_t)duration < PAK_GET(node->usual_least) ||
                     duration >= PAK_GET(node->usual_limit)))
        pak_timer_tree_note_unusual(tree, node, start, now);
}

/* The top of the stack, if that is simply what a stop of this timer ends. */
PAK_INLINE struct pak_timer_node *pak_timer_tree_top_if(struct pak_timer_tree *tree, int timer,
                                                        bool is_plain)
{
    struct pak_timer_node *const top = PAK_GET(tree->top);
    return PAK_LIKELY(top->timer == timer && timer >= 0 &&
                      (is_plain || (tree->refused_starts == 0 && !PAK_GET(top->is_uncounted))))
               ? top
               : NULL;
}

PAK_INLINE pak_ticks_t pak_timer_tree_pop(struct pak_timer_tree *tree, struct pak_timer_node *top,
                                          pak_ticks_t now)
{
    now = pak_timer_tree_advance(tree, top, now);
    pak_timer_tree_finish(tree, top, now);
    PAK_PUBLISH(tree->top, top->below);
    return now;
}

/* Ends the timer's latest start, wherever on the stack. A call counts unless it lay wholly within a
 * pause. Gives PAK_NOT_RECORDED if that start was refused, or PAK_ERR_NOT_RUNNING. */
int pak_timer_tree_stop(struct pak_timer_tree *tree, int timer, pak_ticks_t now,
                        struct pak_timer_node **node);

/* The real time of the switch that was made at `now`. */
pak_ticks_t pak_timer_tree_switch_time(struct pak_timer_tree *tree, pak_ticks_t now);

/* Gives the top a child with one more call of that length. The top's own times stay as they are. */
int pak_timer_tree_add_time(struct pak_timer_tree *tree, int timer, struct pak_name const *name,
                            pak_ns_t time);

/* The top, unless the timers are paused: then the root, as if none were running. */
PAK_INLINE struct pak_timer_node *pak_timer_tree_counting(struct pak_timer_tree *tree)
{
    return PAK_UNLIKELY(pak_is_paused(PAK_GET(tree->pause))) ? &tree->root : PAK_GET(tree->top);
}

/* Ends all running timers at the last switch, for a thread that is gone. */
void pak_timer_tree_unwind(struct pak_timer_tree *tree);

/* Any thread or signal handler may walk the nodes from root.next, and sample them. */
struct pak_timer_sample {
    uint64_t calls;
    pak_ticks_t inclusive;
    pak_ticks_t exclusive;
    pak_ticks_t mpi;
    pak_ticks_t exchanges;
    pak_ns_t added;         /* on top of both times */
    bool running;           /* the times then reach up to `now` */
    bool is_latest_counted; /* it is running, and that call is among the `calls` */
};

struct pak_timer_sample pak_timer_tree_sample(struct pak_timer_tree *tree,
                                              struct pak_timer_node *node, pak_ticks_t now);

/* Of the finished calls, in ns. */
struct pak_extremes pak_timer_node_extremes(struct pak_timer_node *node, enum pak_period period,
                                            uint64_t slope);

/* For a reset any thread calls the first, and then the second for each node. */
void pak_timer_tree_note_reset(struct pak_timer_tree *tree, pak_ticks_t now);
void pak_timer_node_forget_extremes(struct pak_timer_node *node);

#endif
