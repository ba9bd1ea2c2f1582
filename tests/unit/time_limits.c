#include "unit.h"

#include "base/compiler.h"
#include "base/time_limits.h"

#define VARIABLE "PAK_TEST_TIME_LIMIT_DIVISOR"

static void check_limits_are_divided_by(int divisor)
{
    ck_assert_int_eq(pak_time_limit(PAK_LIMIT_STALL), 10 * PAK_SECOND / divisor);
    ck_assert_int_eq(pak_time_limit(PAK_LIMIT_STALL_IN_HANDLER), 2 * PAK_SECOND / divisor);
    ck_assert_int_eq(pak_time_limit(PAK_LIMIT_WATCHDOG), 4 * PAK_SECOND / divisor);
    ck_assert_int_eq(pak_time_limit(PAK_LIMIT_MODEL_HANDLER), 10 * PAK_SECOND / divisor);
    ck_assert_int_eq(pak_time_limit(PAK_LIMIT_REGISTRY_VISIT), 2 * PAK_SECOND / divisor);
    ck_assert_int_eq(pak_time_limit(PAK_LIMIT_CLOCK_CHECK), PAK_SECOND / divisor);
}

START_TEST(users_get_the_limits_of_the_manual)
{
    unsetenv(VARIABLE);
    pak_time_limits_init();
    check_limits_are_divided_by(1);
}
END_TEST

START_TEST(a_test_shortens_them_all_alike)
{
    setenv(VARIABLE, "5", 1);
    pak_time_limits_init();
    check_limits_are_divided_by(5);
}
END_TEST

START_TEST(a_bad_divisor_changes_nothing)
{
    static char const *const texts[] = {"", "0", "-2", "11", "2.5", "fast", "99999999999999999999"};
    for (size_t i = 0; i < PAK_COUNT_OF(texts); i++) {
        setenv(VARIABLE, texts[i], 1);
        pak_time_limits_init();
        check_limits_are_divided_by(1);
    }
}
END_TEST

UNIT_MAIN("time_limits", users_get_the_limits_of_the_manual, a_test_shortens_them_all_alike,
          a_bad_divisor_changes_nothing)
