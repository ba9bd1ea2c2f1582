#include "unit.h"

#include "format/escape.h"
#include "format/number.h"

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
    ck_assert_str_eq(written(pak_put_uint(buffer, UINT64_MAX)), "18446744073709551615");
    ck_assert_str_eq(written(pak_put_seconds(buffer, 1002003004005)), "1002.003004005");
    ck_assert_str_eq(written(pak_put_seconds(buffer, -5)), "-0.000000005");
    ck_assert_str_eq(written(pak_put_seconds(buffer, INT64_MIN)), "-9223372036.854775808");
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

UNIT_MAIN("text", numbers_agree_with_printf, cells_stay_text,
          only_a_real_date_may_start_with_a_minus, invalid_utf8_is_replaced,
          values_and_file_names_are_one_word)
