#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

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
    assert_true(values.value[objective_named("stack")] == 96);
    assert_true(values.value[objective_named("cmp")] == 7);
}

static void test_a_target_without_counters_has_a_finite_speed_from_its_run_time(void **state)
{
    (void)state;
    struct run_result run = { .duration_ns = 8 };
    assert_true(objectives_of_run(&run).value[OBJECTIVE_SPEED] == 0.125);
    run.duration_ns = 0;
    assert_true(objectives_of_run(&run).value[OBJECTIVE_SPEED] == 1);
}

static const struct objective_names declared = { { "one", "two", "three", "four" } };

static void test_every_combinations_name_parses_back_to_it(void **state)
{
    (void)state;
    struct error err;
    combination parsed;
    for (combination set = 1; set < combination_of(objective_first_own()); set++) {
        struct combination_name name = combination_name(set);
        assert_true(objectives_choose(name.text, &declared, &parsed, &err));
        assert_int_equal(parsed, set);
    }
    assert_true(objectives_choose("four,stack,speed,stack,four", &declared, &parsed, &err));
    struct combination_name name = combination_name(parsed);
    assert_string_equal(name.text, "speed+stack+four");
}

static void test_a_bad_list_is_refused_with_the_valid_names(void **state)
{
    (void)state;
    static const char *const lists[] = { "", ",", "speed,", ",cmp", "spee", "speedy", "cmp stack" };
    struct error err;
    combination parsed;
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        assert_false(objectives_choose(lists[i], &declared, &parsed, &err));
        assert_string_equal(
            err.remedy, "one or more of speed,stack,cmp,heap,work,headroom,aim,one,two,three,four");
    }
    assert_false(objectives_choose("one,two,three,four", &declared, &parsed, &err));
    assert_string_equal(err.headline, "Too many objectives");
}

static void test_the_default_takes_the_programs_usable_names_and_not_heap_or_work(void **state)
{
    (void)state;
    struct objective_names odd = { { "a,b", "stack", "edges", "x", "queue_len" } };
    memset(odd.name[3], 'x', OBJECTIVE_NAME_BYTES);
    struct error err;
    combination chosen;
    assert_true(objectives_choose(NULL, &odd, &chosen, &err));
    struct combination_name name = combination_name(chosen);
    assert_string_equal(name.text, "speed+stack+cmp+queue_len");
}

static void test_a_program_keeps_a_name_that_a_later_objective_has_too(void **state)
{
    (void)state;
    static const char *const lists[] = { NULL, "headroom", "speed,headroom,headroom" };
    struct error err;
    combination chosen;
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        assert_true(objectives_choose(lists[i], &(struct objective_names){ { "headroom" } },
                                      &chosen, &err));
        assert_int_equal(chosen & ~USUAL_OBJECTIVES, combination_of(objective_first_own()));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_values_come_from_the_counters_and_not_from_the_clock),
        cmocka_unit_test(test_a_target_without_counters_has_a_finite_speed_from_its_run_time),
        cmocka_unit_test(test_every_combinations_name_parses_back_to_it),
        cmocka_unit_test(test_a_bad_list_is_refused_with_the_valid_names),
        cmocka_unit_test(test_the_default_takes_the_programs_usable_names_and_not_heap_or_work),
        cmocka_unit_test(test_a_program_keeps_a_name_that_a_later_objective_has_too),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
