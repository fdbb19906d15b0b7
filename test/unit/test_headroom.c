#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/memory.h"
#include "protocol/headroom.h"

static const uint64_t limits[] = {
    1, 2, 3, 16, 255, 4096, 1 << 16, 100000007, 0x1ffffff1, INT32_MAX, INT64_MAX, UINT64_MAX
};

/* Every amount near either end, and ever fewer towards the middle. */
static uint64_t next_amount(uint64_t amount, uint64_t limit)
{
    uint64_t rest = limit - amount;
    return amount + 1 + (amount < rest ? amount : rest) / 256;
}

static void test_filling_never_lowers_the_score_and_only_the_limit_has_the_top(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT_OF(limits); i++) {
        unsigned last = 1;
        for (uint64_t amount = 0; amount < limits[i]; amount = next_amount(amount, limits[i])) {
            assert_in_range(fill_score(amount, limits[i]), last, HEADROOM_TOP - 1);
            last = fill_score(amount, limits[i]);
        }
        assert_int_equal(fill_score(limits[i], limits[i]), HEADROOM_TOP);
        assert_int_equal(fill_score(UINT64_MAX, limits[i]), HEADROOM_TOP);
    }
}

static void test_an_index_sees_steps_all_the_way_to_a_far_end(void **state)
{
    (void)state;
    enum { LIMIT = 1 << 16 };
    unsigned steps = 0;
    for (uint64_t amount = 10; amount < LIMIT; amount++) {
        uint8_t score = fill_score(amount, LIMIT);
        steps += fill_score(amount + 1, LIMIT) > score;
        assert_true(fill_score(4 * amount, LIMIT) > score);
        assert_true(fill_score(amount + LIMIT / 20, LIMIT) > score);
        assert_true(fill_score(LIMIT - (LIMIT - amount) / 2, LIMIT) > score);
    }
    assert_in_range(steps, 30, HEADROOM_TOP);
}

static void test_divisors_and_allocations_use_the_whole_scale_in_opposite_ways(void **state)
{
    (void)state;
    assert_int_equal(divisor_score(0), HEADROOM_TOP);
    assert_int_equal(divisor_score(UINT64_MAX), 1);
    assert_int_equal(allocation_score(0), 1);
    assert_int_equal(allocation_score(UINT64_MAX), HEADROOM_TOP);
    for (uint64_t value = 0, next; value < UINT64_MAX; value = next) {
        next = next_amount(value, UINT64_MAX);
        assert_in_range(divisor_score(value) - divisor_score(next), 0, 1);
        assert_in_range(allocation_score(next) - allocation_score(value), 0, 1);
    }
    for (uint64_t value = 0; value <= 8; value++)
        assert_int_equal(divisor_score(value), HEADROOM_TOP - value);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_filling_never_lowers_the_score_and_only_the_limit_has_the_top),
        cmocka_unit_test(test_an_index_sees_steps_all_the_way_to_a_far_end),
        cmocka_unit_test(test_divisors_and_allocations_use_the_whole_scale_in_opposite_ways),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
