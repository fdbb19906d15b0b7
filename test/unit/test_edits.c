#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include "base/rng.h"
#include "config.h"
#include "mutate/edits.h"
#include "mutate/integers.h"

#define MAX_SOURCE_BYTES 8

static bool some_edit_gives(const struct edit_source *source, const uint8_t *wanted)
{
    for (const struct edit_step *step = edit_steps; step < edit_steps + EDIT_STEP_COUNT; step++) {
        size_t variants = edit_variants(step, source->dictionary);
        for (size_t number = 0; number < source->size * variants; number++) {
            struct edit edit;
            uint8_t mutant[MAX_SOURCE_BYTES];
            if (edit_make(step, source, number / variants, number % variants, &edit) &&
                memcmp(mutant, wanted, edit_apply(&edit, source, mutant)) == 0)
                return true;
        }
    }
    return false;
}

static void test_every_edit_changes_the_input_and_stays_inside_it(void **state)
{
    (void)state;
    struct rng rng = rng_from_seed(1);
    struct dictionary dictionary = { 0 };
    token_list_append(&dictionary.user, (const uint8_t *)"word", 4);
    dictionary_learn(&dictionary, (const uint8_t *)"abc", 3);

    for (unsigned trial = 0; trial < 200; trial++) {
        uint64_t bytes = rng_next(&rng) >> trial % 64;
        struct edit_source source = { (uint8_t *)&bytes, 1 + trial % sizeof bytes, &dictionary };
        for (size_t step = 0; step < EDIT_STEP_COUNT; step++) {
            size_t variants = edit_variants(&edit_steps[step], &dictionary);
            for (size_t number = 0; number < (source.size + 1) * variants; number++) {
                struct edit edit;
                if (!edit_make(&edit_steps[step], &source, number / variants, number % variants,
                               &edit))
                    continue;
                assert_true(edit.position + edit.replaced <= source.size);
                uint8_t mutant[MAX_SOURCE_BYTES + TOKEN_MAX_BYTES];
                size_t size = edit_apply(&edit, &source, mutant);
                assert_true(size > source.size || memcmp(mutant, &bytes, size) != 0);
            }
        }
    }
    dictionary_free(&dictionary);
}

static void test_skipping_repeats_loses_no_small_sum(void **state)
{
    (void)state;
    struct rng rng = rng_from_seed(2);
    const struct dictionary empty = { 0 };
    for (unsigned trial = 0; trial < 2000; trial++) {
        size_t width = (size_t)1 << rng_below(&rng, 3);
        bool big_endian = rng_chance(&rng, 50);
        uint64_t near_a_carry = (rng_next(&rng) << 8 * rng_below(&rng, 4)) - rng_below(&rng, 20);
        uint64_t amount = 1 + rng_below(&rng, DETERMINISTIC_ADD_MAX);
        uint8_t old[MAX_SOURCE_BYTES];
        uint8_t sum[MAX_SOURCE_BYTES];
        integer_write(old, width, big_endian, near_a_carry);
        integer_write(sum, width, big_endian, near_a_carry + (trial % 2 ? amount : -amount));
        assert_true(some_edit_gives(&(struct edit_source){ old, width, &empty }, sum));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_every_edit_changes_the_input_and_stays_inside_it),
        cmocka_unit_test(test_skipping_repeats_loses_no_small_sum),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
