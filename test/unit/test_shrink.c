#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <string.h>

#include "base/rng.h"
#include "tools/reduce/shrink.h"

/* Accepts inputs of at least min_size that hold the bytes of needed in order. */
struct rule {
    const char *needed;
    size_t min_size;
    size_t batches;
    size_t batch_limit; /* 0 is none */
};

static bool obeys(const struct rule *rule, const uint8_t *bytes, size_t size)
{
    const char *needed = rule->needed;
    for (size_t i = 0; i < size && *needed; i++)
        needed += bytes[i] == (uint8_t)*needed;
    return *needed == '\0' && size >= rule->min_size;
}

static bool oracle(void *context, struct batch *candidates, bool *same)
{
    struct rule *rule = context;
    for (size_t i = 0; i < candidates->count; i++) {
        assert_true(candidates->runs[i].size > 0);
        same[i] = obeys(rule, candidates->runs[i].input, candidates->runs[i].size);
    }
    return ++rule->batches != rule->batch_limit;
}

static struct shrink shrink_by(struct rule *rule, uint8_t *bytes, size_t size)
{
    return (struct shrink){ .bytes = bytes, .size = size, .oracle = oracle, .context = rule };
}

static void fill_with_letters(uint8_t *bytes, size_t size, uint64_t seed)
{
    struct rng rng = rng_from_seed(seed);
    for (size_t i = 0; i < size; i++)
        bytes[i] = (uint8_t)('a' + rng_below(&rng, 6));
}

static void test_only_what_is_needed_remains(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < 200; seed++) {
        uint8_t bytes[700];
        size_t size = 300 + seed * 2;
        fill_with_letters(bytes, size, seed);
        struct rule rule = { .needed = "faddcab" };
        struct shrink shrink = shrink_by(&rule, bytes, size);
        assert_true(shrink_input(&shrink));
        assert_int_equal(shrink.size, 7);
        assert_memory_equal(bytes, "faddcab", 7);
    }
}

static void test_bytes_that_only_take_up_room_become_zeros(void **state)
{
    (void)state;
    uint8_t bytes[] = "the Key is here";
    struct rule rule = { .needed = "K", .min_size = 15 };
    struct shrink shrink = shrink_by(&rule, bytes, 15);
    assert_true(shrink_input(&shrink));
    assert_string_equal((char *)bytes, "0000K0000000000");
}

static void test_the_input_never_becomes_empty(void **state)
{
    (void)state;
    uint8_t bytes[] = "anything";
    struct rule rule = { .needed = "" };
    struct shrink shrink = shrink_by(&rule, bytes, 8);
    assert_true(shrink_input(&shrink));
    assert_int_equal(shrink.size, 1);
}

static void test_stopping_at_any_batch_leaves_an_accepted_input(void **state)
{
    (void)state;
    bool finished = false;
    for (size_t limit = 1; !finished; limit++) {
        uint8_t bytes[200];
        fill_with_letters(bytes, sizeof bytes, 1);
        struct rule rule = { .needed = "faddcab", .min_size = 20, .batch_limit = limit };
        struct shrink shrink = shrink_by(&rule, bytes, sizeof bytes);
        finished = shrink_input(&shrink);
        assert_true(obeys(&rule, bytes, shrink.size));
        assert_true(finished || rule.batches == limit);
    }
}

static void test_long_streaks_of_one_verdict_are_batched(void **state)
{
    (void)state;
    char needed[2001] = "";
    uint8_t bytes[2000];
    fill_with_letters(bytes, sizeof bytes, 2);
    memcpy(needed, bytes, sizeof bytes);
    struct rule rule = { .needed = needed };
    struct shrink shrink = shrink_by(&rule, bytes, sizeof bytes);
    assert_true(shrink_input(&shrink));
    assert_int_equal(shrink.size, sizeof bytes);
    assert_true(shrink.candidates_judged > 20 * rule.batches);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_only_what_is_needed_remains),
        cmocka_unit_test(test_bytes_that_only_take_up_room_become_zeros),
        cmocka_unit_test(test_the_input_never_becomes_empty),
        cmocka_unit_test(test_stopping_at_any_batch_leaves_an_accepted_input),
        cmocka_unit_test(test_long_streaks_of_one_verdict_are_batched),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
