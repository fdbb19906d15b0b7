/* An entry's focus, and the mutations that use it. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include <string.h>

#include "base/focus.h"
#include "config.h"
#include "mutate/havoc.h"

static const struct dictionary no_tokens;

static void assert_focus(const char *before, const char *after, size_t start, size_t end)
{
    struct focus focus = focus_of_change((const uint8_t *)before, strlen(before),
                                         (const uint8_t *)after, strlen(after));
    assert_true(focus.is_known);
    assert_int_equal(focus.start, start);
    assert_int_equal(focus.end, end);
}

static void test_the_focus_spans_what_was_changed_inserted_or_deleted(void **state)
{
    (void)state;
    assert_focus("abcdef", "aXcdYf", 1, 5);
    assert_focus("abcdef", "abXYcdef", 2, 4);
    assert_focus("abcdef", "abef", 2, 2);
    assert_focus("aaa", "aaaaa", 3, 5);
    assert_focus("", "ab", 0, 2);
    assert_focus("ab", "", 0, 0);
}

static void test_the_focus_follows_its_bytes_through_any_cut(void **state)
{
    (void)state;
    for (size_t at = 0; at < 12; at++) {
        for (size_t length = 1; at + length <= 12; length++) {
            char text[] = "aaaaFFFFzzzz";
            struct focus focus = { true, 4, 8 };
            memmove(text + at, text + at + length, sizeof text - at - length);
            focus_note_cut(&focus, at, length);
            assert_int_equal(focus.start, strspn(text, "a"));
            assert_int_equal(focus.end, strspn(text, "aF"));
        }
    }
}

/* Of a thousand mutants, those whose first change is within reach of the middle. */
static unsigned changes_in_the_middle(struct focus focus)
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
        havoc_mutate(&havoc, &input, focus);
        size_t start = focus_of_change(seed, SIZE, bytes, input.size).start;
        count += start + HAVOC_FOCUS_BYTES >= SIZE / 2 && start <= SIZE / 2 + HAVOC_FOCUS_BYTES;
    }
    return count;
}

static void test_havoc_works_mostly_near_a_focus_and_anywhere_without_one(void **state)
{
    (void)state;
    assert_in_range(changes_in_the_middle((struct focus){ true, 2000, 2001 }), 300, 700);
    assert_in_range(changes_in_the_middle((struct focus){ 0 }), 1, 60);
}

static bool graft_can_make(const char *wanted)
{
    struct rng rng = rng_from_seed(2);
    const struct mutator mutator = { .rng = &rng,
                                     .max_size = 16,
                                     .donor = (const uint8_t *)"..NEW.",
                                     .donor_size = 6,
                                     .donor_focus = { true, 2, 5 } };
    uint8_t bytes[16];
    struct input input = { bytes, 0 };
    for (int trial = 0; trial < 5000; trial++) {
        input_load(&input, (const uint8_t *)"0123456789", 10, &mutator);
        if (havoc_graft(&mutator, &input, (struct focus){ true, 6, 6 }) &&
            input.size == strlen(wanted) && memcmp(bytes, wanted, input.size) == 0)
            return true;
    }
    return false;
}

static void test_a_graft_puts_what_is_new_in_the_donor_at_the_focus(void **state)
{
    (void)state;
    assert_true(graft_can_make("012345NEW6789"));
    assert_true(graft_can_make("012345NEW9"));
    assert_false(graft_can_make("NEW0123456789"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_the_focus_spans_what_was_changed_inserted_or_deleted),
        cmocka_unit_test(test_the_focus_follows_its_bytes_through_any_cut),
        cmocka_unit_test(test_havoc_works_mostly_near_a_focus_and_anywhere_without_one),
        cmocka_unit_test(test_a_graft_puts_what_is_new_in_the_donor_at_the_focus),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
