#include "record/calendar.h"

#include "base/compiler.h"
#include "unit.h"

#include <string.h>

enum {
    NONE = -1,
    GREGORIAN = PAK_CALENDAR_GREGORIAN,
    NOLEAP = PAK_CALENDAR_NOLEAP,
    DAYS_360 = PAK_CALENDAR_360_DAY,
    JULIAN = PAK_CALENDAR_JULIAN,
    ALL_LEAP = PAK_CALENDAR_ALL_LEAP
};

struct example {
    char const *dates; /* with ; between them */
    int declared;
    int calendar;
    int64_t days;
    int seconds;
    bool is_assumed;
};

static void check_example(struct example const *example)
{
    struct pak_calendar_guess guess = {0};
    char *const dates = strdup(example->dates);
    for (char *rest = dates; rest;) {
        struct pak_model_date date;
        ck_assert_msg(pak_model_date_parse(strsep(&rest, ";"), &date), "%s", example->dates);
        pak_calendar_guess_add(&guess, &date);
    }
    free(dates);
    struct pak_model_time const time = pak_calendar_guess_result(&guess, example->declared);
    ck_assert_msg(time.calendar == example->calendar && time.span.days == example->days &&
                      time.span.rest == example->seconds * PAK_SECOND &&
                      time.is_assumed == example->is_assumed,
                  "%s: calendar %d, %ld days, %ld ns, assumed %d", example->dates, time.calendar,
                  (long)time.span.days, (long)time.span.rest, time.is_assumed);
}

#define EXAMPLES(test, ...)                                                                        \
    START_TEST(test)                                                                               \
    {                                                                                              \
        static struct example const examples[] = {__VA_ARGS__};                                    \
        for (size_t i = 0; i < PAK_COUNT_OF(examples); i++)                                        \
            check_example(&examples[i]);                                                           \
    }                                                                                              \
    END_TEST

/* clang-format off */
EXAMPLES(a_declared_calendar_holds_if_the_dates_exist,
    {"1600-01-01;2000-01-01", GREGORIAN, GREGORIAN, 146097, 0, false},
    {"1600-01-01;2000-01-01", NOLEAP, NOLEAP, 146000, 0, false},
    {"1600-01-01;2000-01-01", DAYS_360, DAYS_360, 144000, 0, false},
    {"1600-01-01;2000-01-01", JULIAN, JULIAN, 146100, 0, false},
    {"1600-01-01;2000-01-01", ALL_LEAP, ALL_LEAP, 146400, 0, false},
    {"2001-02-29;2001-02-30", GREGORIAN, DAYS_360, 1, 0, false})

EXAMPLES(the_dates_show_the_calendar,
    {"2000-02-28;2000-02-29;2000-03-01", NONE, GREGORIAN, 2, 0, false},
    {"2000-02-27;2000-02-28;2000-03-01", NONE, NOLEAP, 2, 0, false},
    {"2000-01-29;2000-01-30;2000-02-01", NONE, DAYS_360, 2, 0, false},
    {"2000-02-20;2000-02-30;2000-03-10", NONE, DAYS_360, 20, 0, false},
    {"1900-02-28;1900-02-29;1900-03-01", NONE, JULIAN, 2, 0, false},
    {"2001-02-28;2001-02-29;2001-03-01", NONE, ALL_LEAP, 2, 0, false})

EXAMPLES(monthly_steps_leave_it_open,
    {"2000-01-01;2000-02-01;2000-03-01;2000-04-01", NONE, GREGORIAN, 91, 0, true},
    {"2000-01-15;2000-02-15;2000-03-15;2000-04-15", NONE, GREGORIAN, 91, 0, true},
    {"2000-01-01;2000-02-01;2000-03-01;2000-04-01", DAYS_360, DAYS_360, 90, 0, false})

EXAMPLES(negative_years_and_year_zero,
    {"-0001-12-31;0000-01-01", NONE, GREGORIAN, 1, 0, false},
    {"-0400-01-01;0000-01-01", GREGORIAN, GREGORIAN, 146097, 0, false},
    {"-0004-02-28;-0004-03-01", GREGORIAN, GREGORIAN, 2, 0, false},
    {"-0100-02-28;-0100-03-01", GREGORIAN, GREGORIAN, 1, 0, false},
    {"-21000-01-01;+21000-01-01", NOLEAP, NOLEAP, 15330000, 0, false})

EXAMPLES(times_and_zones,
    {"2000-01-01T23:00:00;2000-01-02 00:30", NONE, GREGORIAN, 0, 5400, false},
    {"20000101T000000Z;20000102T010203Z", NONE, GREGORIAN, 1, 3723, false},
    {"2000-01-01T00:00:00.25;2000-01-01T00:00:02,250", NONE, GREGORIAN, 0, 2, false},
    {"2000-01-02T00:30+01:00;2000-01-01T19:00-0530", NONE, GREGORIAN, 0, 3600, false},
    {" 2000-01-01 ;2000-01-01T24:00:00  ", NONE, GREGORIAN, 1, 0, false})

EXAMPLES(no_speed_without_two_rising_dates_of_one_calendar,
    {"2000-01-01", NONE, NONE, 0, 0, false},
    {"2000-01-01;2000-01-01", NONE, NONE, 0, 0, false},
    {"2000-01-01T01;2000-01-01T00", NONE, NONE, 0, 0, false},
    {"2000-01-31;2000-02-30", NONE, NONE, 0, 0, false})
/* clang-format on */

START_TEST(other_text_is_no_date)
{
    static char const *const texts[] = {
        "",           "42",         "step 1",        "2000-01",     "2000-13-01",
        "2000-01-32", "01/02/2000", "2000-01-01T25", "2000-01-01x", "2000-01-01T00:61:00"};
    struct pak_model_date date;
    for (size_t i = 0; i < PAK_COUNT_OF(texts); i++)
        ck_assert_msg(!pak_model_date_parse(texts[i], &date), "%s", texts[i]);
}
END_TEST

START_TEST(calendars_have_their_cf_names)
{
    for (int calendar = 0; calendar < PAK_CALENDAR_COUNT; calendar++)
        ck_assert_int_eq(pak_calendar_named(pak_calendar_names[calendar]), calendar);
    ck_assert_int_eq(pak_calendar_named("Standard"), GREGORIAN);
    ck_assert_int_eq(pak_calendar_named("365_day"), NOLEAP);
    ck_assert_int_eq(pak_calendar_named("366_day"), ALL_LEAP);
    ck_assert_int_eq(pak_calendar_named("martian"), NONE);
}
END_TEST

UNIT_MAIN("calendar", a_declared_calendar_holds_if_the_dates_exist, the_dates_show_the_calendar,
          monthly_steps_leave_it_open, negative_years_and_year_zero, times_and_zones,
          no_speed_without_two_rising_dates_of_one_calendar, other_text_is_no_date,
          calendars_have_their_cf_names)
