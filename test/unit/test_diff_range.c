/* An entry's diff range, and the mutations that use it. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include <string.h>

#include "base/diff_range.h"
#include "config.h"
#include "mutate/havoc.h"

static const struct dictionary no_tokens;

static void assert_diff(const char *before, const char *after, size_t start, size_t end)
{
    struct diff_range diff = diff_range_between((const uint8_t *)before, strlen(before),
                                                (const uint8_t *)after, strlen(after));
    assert_true(diff.is_known);
    assert_int_equal(diff.start, start);
    assert_int_equal(diff.end, end);
}

static void test_the_diff_spans_what_was_changed_inserted_or_deleted(void **state)
{
    (void)state;
    assert_diff("abcdef", "aXcdYf", 1, 5);
    assert_diff("abcdef", "abXYcdef", 2, 4);
    assert_diff("abcdef", "abef", 2, 2);
    assert_diff("aaa", "aaaaa", 3, 5);
    assert_diff("", "ab", 0, 2);
    assert_diff("ab", "", 0, 0);
}

static void test_the_diff_follows_its_bytes_through_any_cut(void **state)
{
    (void)state;
    for (size_t at = 0; at < 12; at++) {
        for (size_t length = 1; at + length <= 12; length++) {
            char text[] = "aaaaFFFFzzzz";
            struct diff_range diff = { true, 4, 8 };
            memmove(text + at, text + at + length, sizeof text - at - length);
            diff_range_note_cut(&diff, at, length);
            assert_int_equal(diff.start, strspn(text, "a"));
            assert_int_equal(diff.end, strspn(text, "aF"));
        }
    }
}

/* Of a thousand mutants, those whose first change is within reach of the middle. */
static unsigned changes_in_the_middle(struct diff_range diff)
{
    enum { SIZE = 4000 };
    static uint8_t seed[SIZE];
    static uint8_t bytes[SIZE];
    struct rng rng = rng_from_seed(1);
    for (size_t i = 0; i < SIZE; i++)
        seed[i] = (uint8_t)rng_next(&rng);
    struct havoc havoc;
    havoc_init(&havoc,
               &(struct mutator){ .rng = &rng, .dictionary = &no_tokens, .max_size = SIZE });

    unsigned count = 0;
    for (int trial = 0; trial < 1000; trial++) {
        struct input input = { bytes, 0 };
        input_load(&input, seed, SIZE, &havoc.mutator);
        havoc_mutate(&havoc, &input, diff);
        size_t start = diff_range_between(seed, SIZE, bytes, input.size).start;
        count += start + HAVOC_DIFF_BYTES >= SIZE / 2 && start <= SIZE / 2 + HAVOC_DIFF_BYTES;
    }
    return count;
}

static void test_havoc_works_mostly_near_a_diff_and_anywhere_without_one(void **state)
{
    (void)state;
    assert_in_range(changes_in_the_middle((struct diff_range){ true, 2000, 2001 }), 300, 700);
    assert_in_range(changes_in_the_middle((struct diff_range){ 0 }), 1, 60);
}

static bool splice_diff_can_make(const char *wanted)
{
    struct rng rng = rng_from_seed(2);
    const struct mutator mutator = { .rng = &rng,
                                     .max_size = 16,
                                     .source = (const uint8_t *)"..NEW.",
                                     .source_size = 6,
                                     .source_diff = { true, 2, 5 } };
    uint8_t bytes[16];
    struct input input = { bytes, 0 };
    for (int trial = 0; trial < 5000; trial++) {
        input_load(&input, (const uint8_t *)"0123456789", 10, &mutator);
        if (havoc_splice_diff(&mutator, &input, (struct diff_range){ true, 6, 6 }) &&
            input.size == strlen(wanted) && memcmp(bytes, wanted, input.size) == 0)
            return true;
    }
    return false;
}

static void test_a_diff_splice_puts_what_is_new_in_the_source_at_the_diff(void **state)
{
    (void)state;
    assert_true(splice_diff_can_make("012345NEW6789"));
    assert_true(splice_diff_can_make("012345NEW9"));
    assert_false(splice_diff_can_make("NEW0123456789"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_the_diff_spans_what_was_changed_inserted_or_deleted),
        cmocka_unit_test(test_the_diff_follows_its_bytes_through_any_cut),
        cmocka_unit_test(test_havoc_works_mostly_near_a_diff_and_anywhere_without_one),
        cmocka_unit_test(test_a_diff_splice_puts_what_is_new_in_the_source_at_the_diff),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
