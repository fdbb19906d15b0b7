#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/memory.h"
#include "feedback/objectives.h"

static void test_values_come_from_the_counters_and_not_from_the_clock(void **state)
{
    (void)state;
    struct run_result run = {
        .duration_ns = 1000,
        .counters = { [COUNTER_WORK] = 4, [COUNTER_STACK_BYTES] = 96, [COUNTER_CMP_BYTES] = 7 },
    };
    struct objective_values values = objectives_of_run(&run);
    assert_true(values.value[OBJECTIVE_SPEED] == 0.25);
    assert_true(values.value[OBJECTIVE_STACK] == 96);
    assert_true(values.value[OBJECTIVE_CMP] == 7);
}

static void test_a_target_without_counters_has_a_finite_speed_from_its_run_time(void **state)
{
    (void)state;
    assert_int_equal(objectives_available(false), combination_of(OBJECTIVE_SPEED));
    assert_int_equal(objectives_available(true), ALL_OBJECTIVES);
    struct run_result run = { .duration_ns = 8 };
    assert_true(objectives_of_run(&run).value[OBJECTIVE_SPEED] == 0.125);
    run.duration_ns = 0;
    assert_true(objectives_of_run(&run).value[OBJECTIVE_SPEED] == 1);
}

static void test_every_combinations_name_parses_back_to_it(void **state)
{
    (void)state;
    struct error err;
    combination parsed;
    for (combination set = 1; set <= ALL_OBJECTIVES; set++) {
        struct combination_name name = combination_name(set);
        assert_true(objectives_parse(name.text, &parsed, &err));
        assert_int_equal(parsed, set);
    }
    assert_true(objectives_parse("stack,speed,stack", &parsed, &err));
    struct combination_name name = combination_name(parsed);
    assert_string_equal(name.text, "speed+stack");
}

static void test_a_bad_list_is_refused_with_the_valid_names(void **state)
{
    (void)state;
    static const char *const lists[] = { "", ",", "speed,", ",cmp", "spee", "speedy", "cmp stack" };
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        struct error err;
        combination parsed;
        assert_false(objectives_parse(lists[i], &parsed, &err));
        assert_string_equal(err.remedy, "one or more of speed,stack,cmp");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_values_come_from_the_counters_and_not_from_the_clock),
        cmocka_unit_test(test_a_target_without_counters_has_a_finite_speed_from_its_run_time),
        cmocka_unit_test(test_every_combinations_name_parses_back_to_it),
        cmocka_unit_test(test_a_bad_list_is_refused_with_the_valid_names),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
