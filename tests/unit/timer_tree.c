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
    pak_timer_tree_start(&tree, node, now);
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
    ck_assert(tree.is_special);
    ck_assert_ptr_null(pak_timer_tree_top_if(&tree, A, false));
    ck_assert_int_eq(stop(A, 4), PAK_NOT_RECORDED);
    for (int depth = 1; depth < PAK_MAX_OPEN_EVENTS; depth++)
        ck_assert_int_eq(stop(A, 5), 0);
    stop(A, 11);
    expect(outermost, 1, 10, 7);
}
END_TEST

static void expect_extremes(struct pak_timer_node *node, enum pak_period period, pak_ns_t shortest,
                            pak_ns_t longest)
{
    struct pak_extremes const extremes =
        pak_timer_node_extremes(node, period, UINT64_C(1) << PAK_CLOCK_SLOPE_BITS);
    ck_assert(extremes.exist);
    ck_assert_int_eq(extremes.shortest, shortest);
    ck_assert_int_eq(extremes.longest, longest);
}

START_TEST(extremes_follow_calls_of_any_length)
{
    pak_ns_t const huge = INT64_C(1) << 32;
    pak_ns_t const lengths[] = {huge + 5, huge + 2, huge - 1, 50, 70, 60, 49, 0, huge + 6, 1};
    pak_ns_t shortest = PAK_FOREVER;
    pak_ns_t longest = 0;
    pak_ticks_t now = 1;
    for (size_t i = 0; i < PAK_COUNT_OF(lengths); i++) {
        struct pak_timer_node *const a = start(A, now);
        stop(A, now += (pak_ticks_t)lengths[i]);
        shortest = pak_ns_min(shortest, lengths[i]);
        longest = pak_ns_max(longest, lengths[i]);
        expect_extremes(a, PAK_WHOLE_RUN, shortest, longest);
    }
}
END_TEST

START_TEST(a_reset_cuts_the_running_call_but_not_for_the_whole_run)
{
    struct pak_timer_node *const a = start(A, 10);
    stop(A, 40);
    start(A, 50);
    pak_timer_tree_note_reset(&tree, 145);
    pak_timer_node_forget_extremes(a);
    stop(A, 150);
    expect_extremes(a, PAK_SINCE_RESET, 5, 5);
    start(A, 200);
    stop(A, 240);
    start(A, 300);
    stop(A, 320);
    expect_extremes(a, PAK_SINCE_RESET, 5, 40);
    expect_extremes(a, PAK_WHOLE_RUN, 20, 100);
}
END_TEST

static void set_paused(bool is_paused, pak_ticks_t now)
{
    tree.pause = pak_pause_set(tree.pause, is_paused, now);
}

START_TEST(a_pause_is_left_out_of_every_call_that_it_touches)
{
    struct pak_timer_node *const a = start(A, 10);
    struct pak_timer_node *const b = start(B, 20);
    set_paused(true, 50);
    set_paused(true, 60);
    stop(B, 70);
    start(B, 80);
    stop(B, 90);
    struct pak_timer_node *const c = start(C, 100);
    expect(a, 1, 40, 10);
    expect(c, 0, 0, 0);
    set_paused(false, 500);
    set_paused(false, 505);
    expect(c, 1, 500, 500);
    stop(C, 507);
    stop(A, 510);
    expect(a, 1, 50, 13);
    expect(b, 1, 30, 30);
    expect(c, 1, 7, 7);
    expect_extremes(b, PAK_WHOLE_RUN, 30, 30);
    ck_assert_uint_eq(pak_paused_ticks(tree.pause, 1000), 450);
}
END_TEST

START_TEST(a_stand_in_is_neither_started_nor_a_recursion)
{
    static struct pak_timer_tree primary;
    struct pak_timer_node *step = NULL;
    pak_timer_tree_init(&primary);
    pak_timer_tree_resolve(&primary, A, NULL, &step);
    pak_timer_tree_init(&tree);
    pak_timer_tree_follow(&tree, step);
    struct pak_timer_node *const b = start(B, 10);
    struct pak_timer_node *const a = start(A, 20);
    stop(A, 30);
    stop(B, 50);
    ck_assert_ptr_eq(a->parent, b);
    ck_assert(!a->is_recursive);
    ck_assert_int_eq(b->parent->timer, A);
    expect(b->parent, 0, 0, 0);
    pak_timer_tree_follow(&tree, NULL);
    ck_assert_ptr_eq(start(B, 60)->parent, &tree.root);
    pak_timer_tree_destroy(&primary);
}
END_TEST

UNIT_MAIN("timer tree", nested_timers_split_their_time, each_level_of_a_recursion_is_a_path,
          crossed_timers_keep_their_whole_intervals, leapfrogging_timers_do_not_grow_the_tree,
          a_running_timer_reaches_up_to_now, a_clock_that_steps_back_gives_no_negative_time,
          the_stop_of_a_refused_start_ends_nothing, extremes_follow_calls_of_any_length,
          a_reset_cuts_the_running_call_but_not_for_the_whole_run,
          a_pause_is_left_out_of_every_call_that_it_touches,
          a_stand_in_is_neither_started_nor_a_recursion)
