/* Finding an operand in an input and writing the other in its place. Inputs end where their
 * allocations do, so the sanitized run also checks every bound. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "base/memory.h"
#include "mutate/floats.h"
#include "mutate/integers.h"
#include "mutate/operand_tokens.h"
#include "mutate/replacement.h"
#include "mutate/replacement_plan.h"

enum { TRIALS = 5000, MAX_SIZE = 64 };

static struct operand number(uint64_t value, size_t width)
{
    struct operand operand = { .size = (uint8_t)width };
    integer_write(operand.bytes, width, false, value);
    return operand;
}

static struct operand text(const char *string)
{
    struct operand operand = { .size = (uint8_t)strlen(string) };
    memcpy(operand.bytes, string, operand.size);
    return operand;
}

/* Makes every mutant, and tells whether one of them is the expected input. */
static bool leads_to(const struct operand_pair *pair, struct input input, struct input expected)
{
    struct rng rng = rng_from_seed(1);
    struct sighting sighting = { input.bytes, &pair->left };
    struct places places =
        places_find(&(struct operand_search){ pair->kind, input.size, sighting, sighting,
                                              .max_places = OPERAND_MAX_PLACES },
                    &rng);
    struct input mutant = { memory_alloc(MAX_SIZE, 1), 0 };
    bool found = false;
    for (size_t i = 0; i < places.count; i++) {
        struct replacement all[REPLACEMENTS_PER_PLACE];
        size_t count = replacements_for(&places.items[i], &pair->right, input.size, all);
        for (struct replacement *one = all; one < all + count; one++) {
            assert_true(one->at + one->removed <= input.size);
            if (replacement_reduce(one, input.bytes) &&
                replacement_apply(one, &input, &mutant, &(struct mutator){ .max_size = MAX_SIZE }))
                found |= mutant.size == expected.size &&
                         memcmp(mutant.bytes, expected.bytes, mutant.size) == 0;
        }
    }
    free(mutant.bytes);
    return found;
}

static struct input input_of(const char *string)
{
    return (struct input){ (uint8_t *)string, strlen(string) };
}

static bool rewrites(enum comparison_kind kind, struct operand seen, struct operand wanted,
                     const char *input, const char *expected)
{
    const struct operand_pair pair = { .kind = kind, .left = seen, .right = wanted };
    return leads_to(&pair, input_of(input), input_of(expected));
}

static void test_a_field_of_any_width_order_and_sign_is_rewritten(void **state)
{
    (void)state;
    struct rng rng = rng_from_seed(2);
    for (int trial = 0; trial < TRIALS; trial++) {
        size_t width = 1 + rng_below(&rng, 8);
        size_t field = 1 + rng_below(&rng, width);
        size_t at = rng_below(&rng, 16 - field + 1);
        bool big_endian = rng_chance(&rng, 50);
        uint64_t (*widen)(uint64_t, size_t) = rng_chance(&rng, 50) ? sign_extended : low_bytes;
        uint64_t seen = widen(rng_next(&rng), field);
        uint64_t wanted = widen(rng_next(&rng), field);
        if (seen == wanted || (uint8_t)seen == '.' || low_bytes(seen ^ wanted, field) == 0)
            continue;

        uint8_t input[16];
        uint8_t expected[16];
        memset(input, '.', sizeof input);
        memset(expected, '.', sizeof expected);
        integer_write(input + at, field, big_endian, seen);
        integer_write(expected + at, field, big_endian, wanted);
        const struct operand_pair pair = { .left = number(seen, width),
                                           .right = number(wanted, width) };
        assert_true(leads_to(&pair, (struct input){ input, 16 }, (struct input){ expected, 16 }));
    }
}

static void test_a_field_that_is_off_by_one_stays_so(void **state)
{
    (void)state;
    assert_true(rewrites(COMPARISON_CONSTANT, number(0x6160, 2), number(0x7877, 2), ".aa", ".xx"));
    assert_true(rewrites(COMPARISON_CONSTANT, number(0x6162, 2), number(0x7879, 2), ".aa", ".xx"));
}

static void test_a_number_in_text_keeps_its_notation(void **state)
{
    (void)state;
    enum comparison_kind kind = COMPARISON_CONSTANT;
    assert_true(rewrites(kind, number(42, 4), number(31337, 4), "n=42;", "n=31337;"));
    assert_true(rewrites(kind, number(42, 4), number(7, 4), "n=0042;", "n=0007;"));
    assert_true(rewrites(kind, number(42, 4), number(-UINT64_C(5), 4), "n=42", "n=-5"));
    assert_true(rewrites(kind, number(-UINT64_C(42), 8), number(5, 8), "n=-42", "n=5"));
    assert_true(rewrites(kind, number(0x2a, 4), number(0xbeef, 4), "0x2a", "0xbeef"));
    assert_true(rewrites(kind, number(0x2a, 4), number(0xbeef, 4), "0x2A", "0xBEEF"));
    assert_false(rewrites(kind, number(42, 4), number(77, 4), "1425", "1775"));
}

static struct operand real(double value, size_t width)
{
    struct operand operand = { .size = (uint8_t)width };
    float_write(operand.bytes, width, false, value);
    return operand;
}

static void test_a_float_field_of_any_width_and_order_gets_a_bound_and_its_neighbours(void **state)
{
    (void)state;
    for (unsigned variant = 0; variant < 16; variant++) {
        size_t width = variant & 1 ? sizeof(float) : sizeof(double);
        size_t field = variant & 2 ? sizeof(float) : sizeof(double);
        bool big_endian = variant & 4;
        double seen = variant & 8 ? 0 : -12.5;
        double step = width == sizeof(float) || field == sizeof(float) ? 0x1p-23 : 0x1p-52;
        const struct operand_pair pair = { .kind = COMPARISON_FLOATS,
                                           .left = real(seen, width),
                                           .right = real(1.5, width) };
        for (int steps = -1; steps <= 1; steps++) {
            uint8_t input[] = "...........";
            uint8_t expected[] = "...........";
            float_write(input + 3, field, big_endian, seen);
            float_write(expected + 3, field, big_endian, 1.5 + steps * step);
            assert_true(
                leads_to(&pair, (struct input){ input, 11 }, (struct input){ expected, 11 }));
        }
    }
}

static void test_a_float_in_text_is_rewritten_at_the_precision_of_its_parser(void **state)
{
    (void)state;
    enum comparison_kind kind = COMPARISON_FLOAT_CONSTANT;
    assert_true(rewrites(kind, real(0.1, 4), real(273.15, 4), "t=0.1;", "t=273.15;"));
    assert_true(rewrites(kind, real(-2500, 8), real(1500000, 8), "1,-2.5e3", "1,1500000"));
    assert_true(rewrites(kind, real(7, 8), real(1, 8), "7 each", "1.0000000000000002 each"));
    assert_true(rewrites(kind, real(0.1f, 8), real(1, 8), ".1", "1.0000001"));
    assert_false(rewrites(kind, real(2.5, 8), real(3, 8), "12.5", "13"));
}

static void test_a_string_is_replaced_overwritten_and_inserted(void **state)
{
    (void)state;
    enum comparison_kind kind = COMPARISON_TEXT;
    assert_true(rewrites(kind, text("if"), text("while"), "{if (x)}", "{while (x)}"));
    assert_true(rewrites(kind, text("while"), text("if"), "{while (x)}", "{if (x)}"));
    assert_true(rewrites(kind, text("if"), text("while"), "{if (x)}", "{while)}"));
    assert_true(rewrites(kind, text("if"), text("while"), "{if (x)}", "{whileif (x)}"));
    assert_true(rewrites(kind, text(""), text("end"), "the ", "the end"));
    assert_true(rewrites(COMPARISON_MEMORY, text("ab??"), text("WXYZ"), "..ab", "..WXYZ"));
}

static void test_colour_singles_out_one_of_many_equal_fields(void **state)
{
    (void)state;
    struct rng rng = rng_from_seed(3);
    const uint8_t zeros[MAX_SIZE] = { 0 };
    uint8_t colours[MAX_SIZE];
    for (size_t i = 0; i < MAX_SIZE; i++)
        colours[i] = (uint8_t)(128 + i);
    struct operand zero = number(0, 4);
    struct operand colorized = number(integer_read(colours + 21, 4, true), 4);
    struct places places = places_find(&(struct operand_search){ COMPARISON_CONSTANT,
                                                                 MAX_SIZE,
                                                                 { zeros, &zero },
                                                                 { colours, &colorized },
                                                                 .max_places = OPERAND_MAX_PLACES },
                                       &rng);
    assert_int_equal(places.found, 1);
    assert_int_equal(places.items[0].at, 21);
    assert_int_equal(places.items[0].encoding, ENCODING_BIG_ENDIAN);
}

static void test_uncolorized_the_fields_nearest_to_the_diff_are_taken(void **state)
{
    (void)state;
    struct rng rng = rng_from_seed(3);
    const uint8_t zeros[1000] = { 0 };
    struct operand zero = number(0, 1);
    const struct operand_search search = { COMPARISON_CONSTANT, sizeof zeros,
                                           { zeros, &zero },    { zeros, &zero },
                                           { true, 700, 701 },  GUESS_MAX_PLACES };
    struct places places = places_find(&search, &rng);
    assert_int_equal(places.count, GUESS_MAX_PLACES);
    for (size_t i = 0; i < places.count; i++)
        assert_in_range(places.items[i].at, 698, 704);
}

static void fill(uint8_t *bytes, size_t size, struct rng *rng)
{
    static const uint8_t few[] = { 0, 0, 1, '1', '0', '-', 'f', 0xff };
    for (size_t i = 0; i < size; i++)
        bytes[i] = few[rng_below(rng, sizeof few)];
}

static void test_no_operands_lead_outside_the_input_or_back_to_it(void **state)
{
    (void)state;
    struct rng rng = rng_from_seed(4);
    for (int trial = 0; trial < TRIALS; trial++) {
        struct operand_pair pair = { .kind = (uint8_t)rng_below(&rng, COMPARISON_KIND_COUNT) };
        pair.left.size = (uint8_t)rng_below(&rng, OPERAND_MAX_BYTES + 1);
        pair.right.size = (uint8_t)rng_below(&rng, OPERAND_MAX_BYTES + 1);
        if (comparison_is_of_integers(pair.kind))
            pair.left.size = pair.right.size = (uint8_t)(1 + rng_below(&rng, 8));
        if (comparison_is_of_floats(pair.kind) && rng_chance(&rng, 90))
            pair.left.size = pair.right.size = rng_chance(&rng, 50) ? 4 : 8;
        fill(pair.left.bytes, OPERAND_MAX_BYTES, &rng);
        fill(pair.right.bytes, OPERAND_MAX_BYTES, &rng);
        size_t size = 1 + rng_below(&rng, MAX_SIZE);
        struct input input = { memory_alloc(size, 1), size };
        fill(input.bytes, size, &rng);
        assert_false(leads_to(&pair, input, input));
        free(input.bytes);
    }
}

/* Plans for one comparison of the input with "goal", and counts the plan as tried. */
static size_t attempt(struct goals *goals, const char *input)
{
    struct rng rng = rng_from_seed(5);
    struct operand_pair pair = {
        .site = 7, .kind = COMPARISON_CONSTANT, .left = text(input), .right = text("goal")
    };
    struct plan plan = { 0 };
    goals_note_met(goals, (struct comparisons){ &pair, 1 });
    assert_true(plan_uncolorized(
        &plan, &(struct logged_input){ .input = input_of(input), .pairs = &pair, .count = 1 },
        goals, &rng));
    size_t count = plan.count;
    for (size_t i = 0; i < count; i++)
        goals_note_tried(goals, plan.candidates[i].key, true);
    plan_free(&plan);
    return count;
}

static void test_nothing_is_planned_twice_or_for_a_goal_that_is_met(void **state)
{
    (void)state;
    struct goals goals = { 0 };
    assert_int_equal(attempt(&goals, "wxyz"), 1);
    assert_int_equal(attempt(&goals, "wxyz"), 0);
    assert_int_equal(attempt(&goals, "stuv"), 1);
    assert_int_equal(attempt(&goals, "goal"), 0);
    assert_int_equal(attempt(&goals, "opqr"), 0);
    goals_free(&goals);
}

static void test_a_goal_is_tried_ever_more_rarely(void **state)
{
    (void)state;
    struct goals goals = { 0 };
    size_t attempts[4] = { 0 };
    for (unsigned chance = 0; chance < 4000; chance++) {
        char input[sizeof "9999"];
        snprintf(input, sizeof input, "%04u", chance);
        attempts[chance / 1000] += attempt(&goals, input) > 0;
    }
    assert_in_range(attempts[0], 15, 35);
    assert_in_range(attempts[3], 1, attempts[0] / 2);
    goals_free(&goals);
}

static void test_the_dictionary_gets_strings_and_magic_but_not_the_input(void **state)
{
    (void)state;
    const struct operand_pair pairs[] = {
        { .site = 1, .kind = COMPARISON_TEXT, .left = text("keyword"), .right = text("input") },
        { .site = 2, .left = number(1, 8), .right = number(0x41424344, 8) },
        { .site = 3, .left = number(1, 4), .right = number(0xffff0400, 4) },
    };
    struct dictionary dictionary = { 0 };
    struct hash_set known = { 0 };
    struct input input = input_of("some input");
    dictionary_learn_operands(&dictionary, &known, (struct comparisons){ pairs, 3 }, &input);
    assert_int_equal(dictionary.learned.count, 1);
    assert_memory_equal(dictionary.learned.tokens[0].bytes, "keyword", 7);
    assert_int_equal(dictionary.constants.count, 2);
    assert_memory_equal(dictionary.constants.tokens[0].bytes, "ABCD", 4);
    assert_memory_equal(dictionary.constants.tokens[1].bytes, "DCBA", 4);
    dictionary_free(&dictionary);
    hash_set_free(&known);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_field_of_any_width_order_and_sign_is_rewritten),
        cmocka_unit_test(test_a_field_that_is_off_by_one_stays_so),
        cmocka_unit_test(test_a_number_in_text_keeps_its_notation),
        cmocka_unit_test(test_a_float_field_of_any_width_and_order_gets_a_bound_and_its_neighbours),
        cmocka_unit_test(test_a_float_in_text_is_rewritten_at_the_precision_of_its_parser),
        cmocka_unit_test(test_a_string_is_replaced_overwritten_and_inserted),
        cmocka_unit_test(test_colour_singles_out_one_of_many_equal_fields),
        cmocka_unit_test(test_uncolorized_the_fields_nearest_to_the_diff_are_taken),
        cmocka_unit_test(test_no_operands_lead_outside_the_input_or_back_to_it),
        cmocka_unit_test(test_nothing_is_planned_twice_or_for_a_goal_that_is_met),
        cmocka_unit_test(test_a_goal_is_tried_ever_more_rarely),
        cmocka_unit_test(test_the_dictionary_gets_strings_and_magic_but_not_the_input),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
