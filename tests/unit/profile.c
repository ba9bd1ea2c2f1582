#include "unit.h"

#include "report/profile.h"

static int add(struct pak_profile *profile, int parent, char const *name, int rank, pak_ns_t time)
{
    int const node = pak_profile_child(profile, parent, name);
    pak_path_stats_add_thread(
        &profile->nodes[node].stats, rank,
        (struct pak_timer_figures){.calls = 1, .inclusive = time, .exclusive = time / 2});
    return node;
}

static void merge(struct pak_profile *into, struct pak_profile *from)
{
    size_t length = 0;
    char *const packed = pak_profile_pack(from, &length);
    ck_assert(pak_profile_merge_packed(into, packed, length));
    free(packed);
    pak_profile_destroy(from);
}

START_TEST(ranks_merge_by_path_whatever_their_order)
{
    struct pak_profile first = {0};
    struct pak_profile second = {0};
    int const solve = add(&first, add(&first, PAK_NO_NODE, "atmo", 0, 1), "solve", 0, 100);
    int const atmo = add(&second, PAK_NO_NODE, "atmo", 7, 1);
    add(&second, add(&second, atmo, "io", 7, 40), "solve", 7, 10);
    add(&second, atmo, "solve", 7, 300);
    merge(&first, &second);

    struct pak_path_stats const *const stats = &first.nodes[solve].stats;
    ck_assert_int_eq(first.count, 4);
    ck_assert_int_eq(stats->ranks, 2);
    ck_assert_int_eq(stats->min, 100);
    ck_assert_int_eq(pak_path_stats_mean(stats), 200);
    ck_assert_int_eq(pak_path_stats_exclusive_mean(stats), 100);
    ck_assert_int_eq(stats->slowest_rank, 7);
    ck_assert_double_eq(pak_path_stats_imbalance(stats), 1.5);
    pak_profile_destroy(&first);
}
END_TEST

START_TEST(an_unused_timer_shows_only_if_nobody_ran_it)
{
    struct pak_profile profile = {0};
    int const atmo = add(&profile, PAK_NO_NODE, "atmo", 0, 1);
    pak_profile_child(&profile, atmo, "inner");
    int const never = pak_profile_child(&profile, atmo, "never");
    int const outer = add(&profile, atmo, "outer", 1, 5);
    int const inner = add(&profile, outer, "inner", 1, 2);
    ck_assert(pak_profile_hide_placeholders(&profile));

    ck_assert_int_eq(pak_profile_next(&profile, atmo), never);
    ck_assert_int_eq(pak_profile_next(&profile, never), outer);
    ck_assert_int_eq(pak_profile_next(&profile, outer), inner);
    ck_assert_int_eq(pak_profile_next(&profile, inner), PAK_NO_NODE);
    pak_profile_destroy(&profile);
}
END_TEST

UNIT_MAIN("profile", ranks_merge_by_path_whatever_their_order,
          an_unused_timer_shows_only_if_nobody_ran_it)
