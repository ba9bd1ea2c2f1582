/* Each unit program is one topic: it lists its tests with UNIT_MAIN. */
#ifndef PAK_TESTS_UNIT_H
#define PAK_TESTS_UNIT_H

#include <check.h>
#include <stdlib.h>

static inline int run_unit_tests(char const *topic, TTest const *const *tests)
{
    Suite *const suite = suite_create(topic);
    TCase *const cases = tcase_create(topic);
    tcase_set_timeout(cases, 120);
    for (; *tests; tests++)
        tcase_add_test(cases, *tests);
    suite_add_tcase(suite, cases);
    SRunner *const runner = srunner_create(suite);
    srunner_run_all(runner, CK_NORMAL);
    int const failed = srunner_ntests_failed(runner);
    srunner_free(runner);
    return failed == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}

#define UNIT_MAIN(topic, ...)                                                                      \
    int main(void)                                                                                 \
    {                                                                                              \
        return run_unit_tests(topic, (TTest const *const[]){__VA_ARGS__, NULL});                   \
    }

#endif
