#include "unit.h"

#include "output/files/cause.h"

static struct pak_cause cause;
static char const segv[] = "SIGSEGV";
static char const interrupt[] = "SIGINT";

static struct pak_caught_signal fault_on(uint32_t thread)
{
    return (struct pak_caught_signal){
        .name = segv, .source = PAK_SOURCE_KERNEL, .thread = thread, .is_fault = true};
}

static struct pak_caught_signal interrupt_from(enum pak_signal_source source)
{
    return (struct pak_caught_signal){.name = interrupt, .source = source, .thread = 1};
}

static void enter(struct pak_caught_signal signal, int second)
{
    pak_cause_enter_handler(&cause, &signal, second * PAK_SECOND);
}

static bool leave(struct pak_caught_signal signal)
{
    return pak_cause_leave_handler(&cause, &signal);
}

static bool is_active_at(int second)
{
    return pak_cause_is_active(&cause, second * PAK_SECOND);
}

START_TEST(a_handler_that_jumps_away_stays_active_for_a_while)
{
    enter(interrupt_from(PAK_SOURCE_OTHER), 1);
    ck_assert(is_active_at(10) && !is_active_at(11));
    enter(fault_on(1), 20);
    ck_assert_pstr_eq(atomic_load(&cause.name), segv);
    ck_assert_int_eq(atomic_load(&cause.ended), 20 * PAK_SECOND);
    ck_assert(leave(fault_on(1)));
    ck_assert_pstr_eq(atomic_load(&cause.name), interrupt);
}
END_TEST

START_TEST(a_repeated_signal_expires_later)
{
    enter(fault_on(1), 1);
    enter(fault_on(1), 10);
    ck_assert(is_active_at(19));
}
END_TEST

START_TEST(a_return_clears_the_threads_earlier_signal_of_that_name)
{
    enter(interrupt_from(PAK_SOURCE_SELF), 1);
    enter(interrupt_from(PAK_SOURCE_OTHER), 2);
    ck_assert(leave(interrupt_from(PAK_SOURCE_OTHER)));
    ck_assert(!is_active_at(2));
    enter(fault_on(1), 3);
    ck_assert_pstr_eq(atomic_load(&cause.name), segv);
}
END_TEST

START_TEST(faults_that_overlap_for_long_are_all_mended)
{
    enter(fault_on(1), 1);
    for (int second = 2; second <= 60; second++) {
        enter(fault_on((uint32_t)second), second);
        ck_assert(leave(fault_on((uint32_t)second - 1)) && is_active_at(second));
    }
    ck_assert(leave(fault_on(60)) && !is_active_at(60));
    ck_assert_ptr_null(atomic_load(&cause.name));
}
END_TEST

START_TEST(mended_faults_do_not_keep_a_jump_active)
{
    enter(fault_on(1), 1);
    for (int second = 2; second <= 12; second++) {
        enter(fault_on(2), second);
        ck_assert(leave(fault_on(2)));
    }
    ck_assert(!is_active_at(12));
}
END_TEST

START_TEST(the_first_of_very_many_stays_the_cause)
{
    for (uint32_t thread = 1; thread <= 2 * PAK_MAX_ACTIVE_SIGNALS; thread++)
        enter(fault_on(thread), thread == 1 ? 1 : 2);
    for (uint32_t thread = 2; thread <= 2 * PAK_MAX_ACTIVE_SIGNALS; thread++)
        ck_assert(leave(fault_on(thread)) == (thread <= PAK_MAX_ACTIVE_SIGNALS));
    ck_assert_pstr_eq(atomic_load(&cause.name), segv);
    ck_assert_int_eq(atomic_load(&cause.ended), PAK_SECOND);
}
END_TEST

UNIT_MAIN("cause", a_handler_that_jumps_away_stays_active_for_a_while,
          a_repeated_signal_expires_later, a_return_clears_the_threads_earlier_signal_of_that_name,
          faults_that_overlap_for_long_are_all_mended, mended_faults_do_not_keep_a_jump_active,
          the_first_of_very_many_stays_the_cause)
