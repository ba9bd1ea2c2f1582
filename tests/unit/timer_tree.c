#include "unit.h"

#include "record/timer_tree.h"

enum { A, B, C };

static struct pak_timer_tree tree;

static struct pak_timer_node *start(int timer, pak_ticks_t now)
{
    if (!tree.newest)
        pak_timer_tree_init(&tree);
    struct pak_timer_node *node = NULL;
    if (pak_timer_tree_resolve(&tree, timer, NULL, &node) < 0)
        return NULL;
    pak_timer_tree_push(&tree, node, now);
    return node;
}

static int stop(int timer, pak_ticks_t now)
{
    struct pak_timer_node *node = NULL;
    return pak_timer_tree_stop(&tree, timer, now, &node);
}

static void expect(struct pak_timer_node *node, uint64_t calls, pak_ticks_t inclusive,
                   pak_ticks_t exclusive)
{
    struct pak_timer_sample const sample = pak_timer_tree_sample(&tree, node, 1000);
    ck_assert_uint_eq(sample.calls, calls);
    ck_assert_uint_eq(sample.inclusive, inclusive);
    ck_assert_uint_eq(sample.exclusive, exclusive);
}

START_TEST(nested_timers_split_their_time)
{
    struct pak_timer_node *const a = start(A, 10);
    struct pak_timer_node *const b = start(B, 20);
    stop(B, 50);
    ck_assert_ptr_eq(start(B, 60), b);
    stop(B, 65);
    stop(A, 110);
    expect(a, 1, 100, 65);
    expect(b, 2, 35, 35);
}
END_TEST

START_TEST(each_level_of_a_recursion_is_a_path)
{
    struct pak_timer_node *const outer = start(A, 10);
    struct pak_timer_node *const inner = start(A, 20);
    stop(A, 30);
    stop(A, 50);
    ck_assert_ptr_eq(inner->parent, outer);
    expect(outer, 1, 40, 30);
    expect(inner, 1, 10, 10);
}
END_TEST

START_TEST(crossed_timers_keep_their_whole_intervals)
{
    struct pak_timer_node *const a = start(A, 10);
    struct pak_timer_node *const b = start(B, 20);
    ck_assert_int_eq(stop(A, 50), 0);
    struct pak_timer_node *const c = start(C, 60);
    stop(C, 70);
    ck_assert_int_eq(stop(B, 100), 0);
    ck_assert_ptr_eq(c->parent, b);
    expect(a, 1, 40, 10);
    expect(b, 1, 80, 70);
}
END_TEST

START_TEST(leapfrogging_timers_do_not_grow_the_tree)
{
    pak_ticks_t now = 1;
    start(A, now++);
    for (int i = 0; i < 10000; i++) {
        start(B, now++);
        stop(A, now++);
        start(A, now++);
        stop(B, now++);
    }
    ck_assert_int_eq(tree.newest->index, 1);
}
END_TEST

START_TEST(a_running_timer_reaches_up_to_now)
{
    struct pak_timer_node *const a = start(A, 100);
    struct pak_timer_node *const b = start(B, 400);
    expect(a, 1, 900, 300);
    expect(b, 1, 600, 600);
    ck_assert(pak_timer_tree_sample(&tree, a, 1000).running);
}
END_TEST

START_TEST(a_clock_that_steps_back_gives_no_negative_time)
{
    struct pak_timer_node *const a = start(A, 100);
    stop(A, 90);
    expect(a, 1, 0, 0);
    ck_assert_int_eq(stop(A, 200), PAK_ERR_NOT_RUNNING);
}
END_TEST

START_TEST(the_stop_of_a_refused_start_ends_nothing)
{
    struct pak_timer_node *const outermost = start(A, 1);
    for (int depth = 1; depth < PAK_MAX_OPEN_EVENTS; depth++)
        ck_assert_ptr_nonnull(start(A, 2));
    ck_assert_ptr_null(start(A, 3));
    ck_assert_ptr_null(pak_timer_tree_top_if(&tree, A));
    ck_assert_int_eq(stop(A, 4), PAK_NOT_RECORDED);
    for (int depth = 1; depth < PAK_MAX_OPEN_EVENTS; depth++)
        ck_assert_int_eq(stop(A, 5), 0);
    stop(A, 11);
    expect(outermost, 1, 10, 7);
}
END_TEST

UNIT_MAIN("timer tree", nested_timers_split_their_time, each_level_of_a_recursion_is_a_path,
          crossed_timers_keep_their_whole_intervals, leapfrogging_timers_do_not_grow_the_tree,
          a_running_timer_reaches_up_to_now, a_clock_that_steps_back_gives_no_negative_time,
          the_stop_of_a_refused_start_ends_nothing)
