#include "unit.h"

#include "output/files/totals.h"
#include "record/clock.h"

enum { SAMPLES = 200 };

START_TEST(a_tick_keeps_its_time_as_the_map_grows)
{
    pak_clock_init(true);
    pak_ticks_t ticks[SAMPLES];
    pak_ns_t times[SAMPLES];
    for (int i = 0; i < SAMPLES; i++) {
        pak_ns_t const before = pak_ns_monotonic();
        ticks[i] = pak_clock_now();
        pak_ns_t const after = pak_ns_monotonic();
        times[i] = pak_clock_to_ns(ticks[i]);
        ck_assert_int_ge(times[i], before - 20 * PAK_MICROSECOND);
        ck_assert_int_le(times[i], after + 20 * PAK_MICROSECOND);
        pak_ns_sleep(500 * PAK_MICROSECOND);
    }
    for (int i = 1; i < SAMPLES; i++) {
        ck_assert_int_eq(pak_clock_to_ns(ticks[i]), times[i]);
        ck_assert_int_gt(times[i], times[i - 1]);
    }
}
END_TEST

START_TEST(without_the_counter_ticks_are_nanoseconds)
{
    pak_clock_init(false);
    ck_assert_str_eq(pak_clock_name(), "monotonic");
    ck_assert_int_eq(pak_clock_to_ns(123456789), 123456789);
    ck_assert_int_eq(pak_clock_scale(42, pak_clock_mean_slope()), 42);
}
END_TEST

START_TEST(the_clock_log_stays_spread_over_the_run)
{
    struct pak_clock_log log = {0};
    pak_ns_t const end = 100000;
    for (pak_ns_t time = 0; time <= end; time++)
        pak_clock_log_add(&log, (struct pak_clock_reading){time, 0, 0});
    ck_assert_int_le(log.count, PAK_CLOCK_LOG_SIZE);
    ck_assert_int_eq(log.readings[0].time, 0);
    ck_assert_int_eq(log.readings[log.count - 1].time, end);
    for (int i = 1; i < log.count; i++)
        ck_assert_int_lt(log.readings[i].time - log.readings[i - 1].time, end / 8);
}
END_TEST

UNIT_MAIN("clock", a_tick_keeps_its_time_as_the_map_grows,
          without_the_counter_ticks_are_nanoseconds, the_clock_log_stays_spread_over_the_run)
