#include "unit.h"

#include "format/escape.h"
#include "format/number.h"
#include "format/row.h"

#include <inttypes.h>
#include <stdio.h>

static char buffer[512];

static char const *written(char *end)
{
    *end = '\0';
    return buffer;
}

#define EXPECT(put, text, expected)                                                                \
    ck_assert_str_eq(written(put(buffer, text, strlen(text))), expected)

START_TEST(numbers_agree_with_printf)
{
    char expected[64];
    for (uint64_t power = 1; power <= UINT64_MAX / 10; power *= 10) {
        for (uint64_t value = power - 1; value <= power + 1; value++) {
            snprintf(expected, sizeof expected, "%" PRIu64, value);
            ck_assert_str_eq(written(pak_put_uint(buffer, value)), expected);
        }
    }
    for (uint64_t value = 1; value < UINT64_MAX / 3; value = 3 * value + 1) {
        snprintf(expected, sizeof expected, "%" PRIu64, value);
        ck_assert_str_eq(written(pak_put_uint(buffer, value)), expected);
        int const digits = snprintf(expected, sizeof expected, "%" PRIx64, value);
        ck_assert_str_eq(written(pak_put_hex(buffer, value, digits)), expected);
        snprintf(expected, sizeof expected, "0x%" PRIx64, value);
        ck_assert_str_eq(written(pak_put_address(buffer, value)), expected);
        snprintf(expected, sizeof expected, "%" PRIu64 ".%09" PRIu64, value / 1000000000,
                 value % 1000000000);
        ck_assert_str_eq(written(pak_put_duration(buffer, (pak_ns_t)value)), expected);
    }
    ck_assert_str_eq(written(pak_put_duration(buffer, 999999)), "0.000999999");
    ck_assert_str_eq(written(pak_put_duration(buffer, 1000000)), "0.001000000");
    ck_assert_str_eq(written(pak_put_duration(buffer, -5)), "-0.000000005");
    ck_assert_str_eq(written(pak_put_hex(buffer, 0xAB, 5)), "000ab");
    ck_assert_str_eq(written(pak_put_uint(buffer, UINT64_MAX)), "18446744073709551615");
    ck_assert_str_eq(written(pak_put_seconds(buffer, 1002003004005)), "1002.003004005");
    ck_assert_str_eq(written(pak_put_seconds(buffer, -5)), "-0.000000005");
    ck_assert_str_eq(written(pak_put_seconds(buffer, INT64_MIN)), "-9223372036.854775808");
}
END_TEST

START_TEST(a_row_does_not_depend_on_the_one_before)
{
    static pak_ns_t const times[] = {
        -1000001, -1,        0,          1,          999999,         1000000,
        1999999,  999999999, 1000000000, 1000000001, 86400000000001, INT64_MAX / 2};
    static char const no_text[PAK_NAME_SLACK];
    static struct pak_name const empty = {.cell = no_text};
    struct pak_row_context const context = {.rank = 0};
    struct pak_recent_time recent = {0};
    for (size_t i = 0; i < PAK_COUNT_OF(times); i++) {
        for (size_t j = i; j < PAK_COUNT_OF(times); j++) {
            struct pak_event const event = {.core = {.start = (pak_ticks_t)times[i],
                                                     .end = (pak_ticks_t)times[j],
                                                     .name = &empty,
                                                     .component = &empty,
                                                     .grid = &empty,
                                                     .flags = PAK_EVENT_IN_NS}};
            char expected[256];
            char *at = pak_put_string(expected, "0,0,0,unnamed,INIT,,,0,,0,0,");
            at = pak_put_string(pak_put_seconds(at, times[i]), ",");
            at = pak_put_string(pak_put_seconds(at, times[j]), ",");
            *pak_put_string(pak_put_seconds(at, times[j] - times[i]), "\n") = '\0';
            ck_assert_str_eq(written(pak_put_next_row(buffer, &context, &recent, &event)),
                             expected);
        }
    }
}
END_TEST

START_TEST(cells_stay_text)
{
    EXPECT(pak_put_cell, "plain name", "plain name");
    EXPECT(pak_put_cell, "a,\"b\"", "\"a,\"\"b\"\"\"");
    EXPECT(pak_put_cell, "#1", "\"#1\"");
    EXPECT(pak_put_cell, "=1,2", "\"'=1,2\"");
    EXPECT(pak_put_cell, "'x", "''x");
    EXPECT(pak_put_cell, "\rx", "\"'\rx\"");
}
END_TEST

START_TEST(only_a_real_date_may_start_with_a_minus)
{
    EXPECT(pak_put_date_cell, "-0044-03-15T12:00:00", "-0044-03-15T12:00:00");
    EXPECT(pak_put_date_cell, "-1+2", "'-1+2");
    EXPECT(pak_put_date_cell, "-1-2+cmd()", "'-1-2+cmd()");
    EXPECT(pak_put_date_cell, "2000-01-01T00:00:00,5", "\"2000-01-01T00:00:00,5\"");
}
END_TEST

#define BAD "\xEF\xBF\xBD"

START_TEST(invalid_utf8_is_replaced)
{
    EXPECT(pak_put_utf8, "\xC3\xA9\xE2\x82\xAC\xF0\x9F\x8C\x8A",
           "\xC3\xA9\xE2\x82\xAC\xF0\x9F\x8C\x8A");
    EXPECT(pak_put_utf8, "\xC0\xAF", BAD BAD);
    EXPECT(pak_put_utf8, "\xED\xA0\x80", BAD BAD BAD);
    EXPECT(pak_put_utf8, "\xF4\x90\x80\x80", BAD BAD BAD BAD);
    EXPECT(pak_put_utf8, "x\xE2\x82", "x" BAD BAD);
}
END_TEST

START_TEST(values_and_file_names_are_one_word)
{
    EXPECT(pak_put_value, "a b,=c;\"%\n", "a%20b%2C=c%3B%22%25%0A");
    EXPECT(pak_put_file_word, "../x y", ".._x_y");
}
END_TEST

UNIT_MAIN("text", numbers_agree_with_printf, a_row_does_not_depend_on_the_one_before,
          cells_stay_text, only_a_real_date_may_start_with_a_minus, invalid_utf8_is_replaced,
          values_and_file_names_are_one_word)
