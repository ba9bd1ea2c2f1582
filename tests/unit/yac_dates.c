#include "intercept/yac/dates.h"

#include "format/number.h"
#include "unit.h"

#include <stdio.h>

START_TEST(fixed_durations)
{
    ck_assert_int_eq(pak_yac_duration("PT01H30M00.000S").milliseconds, 5400000);
    ck_assert_int_eq(pak_yac_duration("P1DT2S").milliseconds, 86402000);
    ck_assert_int_eq(pak_yac_duration("PT0.250S").milliseconds, 250);
    ck_assert_int_eq(pak_yac_duration("P00Y00M02D").milliseconds, 2 * 86400000L);
}
END_TEST

START_TEST(months)
{
    ck_assert_int_eq(pak_yac_duration("P01Y02M").months, 14);
    struct pak_model_date const start = {1999, 11, 15, 0};
    ck_assert_int_eq(pak_months_since(&start, "2001-01-15T00:00:00.000"), 14);
    ck_assert_int_eq(pak_months_since(&start, "2001-01-15T00:00:01.000"), -1);
    ck_assert_int_eq(pak_months_since(&start, "2001-01-01T00:00:00.000"), -1);
}
END_TEST

START_TEST(other_durations_are_0)
{
    static char const *const texts[] = {NULL,   "",      "P1M1D",  "P1YT1H", "-PT1H",
                                        "PT15", "PT1.5", "PT1.5S", "PT1X",   "PT12345678901S"};
    for (size_t i = 0; i < PAK_COUNT_OF(texts); i++)
        ck_assert_msg(!pak_yac_duration(texts[i]).milliseconds &&
                          !pak_yac_duration(texts[i]).months,
                      "case %zu", i);
}
END_TEST

START_TEST(time_advances_until_midnight)
{
    enum { STEP = 7013, DAY = 86400000 };
    char date[2 * PAK_FORMAT_SLACK] = "-0044-03-15T00:00:00.000";
    struct pak_time_of_day time = pak_time_of_day_in(date);
    int now = STEP;
    for (; pak_time_of_day_advance(&time, STEP); now += STEP) {
        char expected[64];
        (void)snprintf(expected, sizeof expected, "-0044-03-15T%02d:%02d:%02d.%03d", now / 3600000,
                       now / 60000 % 60, now / 1000 % 60, now % 1000);
        ck_assert_str_eq(date, expected);
    }
    ck_assert(now >= DAY && now - STEP < DAY);
}
END_TEST

START_TEST(date_of_another_form_is_left_to_yac)
{
    char dates[][32] = {"", "2000-01-01", "2000-01-01T00:00:00", "2000-01-01T00:00:00.000Z"};
    for (size_t i = 0; i < PAK_COUNT_OF(dates); i++) {
        struct pak_time_of_day time = pak_time_of_day_in(dates[i]);
        ck_assert_msg(!pak_time_of_day_advance(&time, 1), "%s", dates[i]);
    }
}
END_TEST

UNIT_MAIN("yac_dates", fixed_durations, months, other_durations_are_0, time_advances_until_midnight,
          date_of_another_form_is_left_to_yac)
