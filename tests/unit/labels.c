#include "report/labels.h"

#include "unit.h"

#include <stdio.h>

static struct pak_profile profile;
static struct pak_labels labels;

static int add(char const *name)
{
    return pak_profile_child(&profile, pak_profile_child(&profile, PAK_NO_NODE, "ocean"), name);
}

START_TEST(a_short_label_keeps_both_ends_and_whole_characters)
{
    int const fits = add("twelve_chars");
    int const first = add("ocean_north_fluxes");
    int const second = add("ocean_south_fluxes");
    int const again = pak_profile_child(&profile, fits, "ocean_south_fluxes");
    int const greek = add("αβγδεζηθικλμνξ");
    ck_assert(pak_labels_make(&labels, &profile, 12));
    ck_assert_str_eq(labels.by_node[fits], "twelve_chars");
    ck_assert_str_eq(labels.by_node[first], "ocean..luxes");
    ck_assert_str_eq(labels.by_node[second], "ocea..uxes~2");
    ck_assert_str_eq(labels.by_node[again], "  ocea..uxes~2");
    ck_assert_str_eq(labels.by_node[greek], "αβγδε..κλμνξ");
    ck_assert(!labels.is_altered[fits] && labels.is_altered[first] && labels.is_altered[second]);
}
END_TEST

START_TEST(no_two_names_look_alike)
{
    static char const *const lookalikes[] = {
        "ocean..luxes", "ocea..uxes~2", "a", "a ", " a", "a\n", "a\\x0a", "\xFE", "\xFF", "", " "};
    for (int i = 0; i < 120; i++) {
        char name[32];
        snprintf(name, sizeof name, "ocean_%d_fluxes", i);
        add(name);
    }
    for (size_t i = 0; i < sizeof lookalikes / sizeof *lookalikes; i++)
        add(lookalikes[i]);
    for (int width = 0; width <= 12; width += 12) {
        ck_assert(pak_labels_make(&labels, &profile, width));
        for (int i = 1; i < profile.count; i++) {
            ck_assert_int_le(pak_text_width(labels.by_node[i]), width ? width : 16);
            for (int j = 1; j < i; j++)
                ck_assert_str_ne(labels.by_node[i], labels.by_node[j]);
        }
        pak_labels_destroy(&labels);
    }
}
END_TEST

/* As when each rank puts its number into a name. Trying all numbers for each would time out. */
START_TEST(thousands_of_names_can_shorten_alike)
{
    for (int i = 0; i < 30000; i++) {
        char name[32];
        snprintf(name, sizeof name, "ocean_%d_fluxes", i);
        add(name);
    }
    ck_assert(pak_labels_make(&labels, &profile, 12));
    ck_assert_str_eq(labels.by_node[30000], "oc..es~30000");
}
END_TEST

UNIT_MAIN("labels", thousands_of_names_can_shorten_alike,
          a_short_label_keeps_both_ends_and_whole_characters, no_two_names_look_alike)
