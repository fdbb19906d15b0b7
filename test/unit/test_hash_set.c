#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/hash_set.h"
#include "base/rng.h"

static void test_the_set_holds_exactly_what_was_added_even_when_hashes_collide(void **state)
{
    (void)state;
    enum { RANGE = 1000, SHIFT = 6 };
    struct rng rng = rng_from_seed(1);
    struct hash_set set = { 0 };
    bool added[RANGE] = { false };
    size_t count = 0;
    for (unsigned step = 0; step < 5 * RANGE; step++) {
        uint64_t value = step < 2 ? 0 : rng_below(&rng, RANGE);
        assert_int_equal(hash_set_has(&set, value << SHIFT), added[value]);
        hash_set_add(&set, value << SHIFT);
        count += !added[value];
        added[value] = true;
        assert_int_equal(set.count, count);
    }
    hash_set_free(&set);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_the_set_holds_exactly_what_was_added_even_when_hashes_collide),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
