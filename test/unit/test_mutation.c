#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "config.h"
#include "mutate/havoc.h"
#include "mutate/integers.h"
#include "mutate/offsets.h"

#define MOST_BYTES 300

static const struct dictionary no_tokens;

/* Text, brackets, digits and offsets as well as binary, so that every operator finds work. */
static uint8_t *draw_bytes(struct rng *rng, size_t size, size_t capacity)
{
    static const char alphabet[] = "ab_19-0 ([{}])";
    uint8_t *bytes = memory_alloc(capacity, 1);
    size_t letters = rng_below(rng, sizeof alphabet);
    for (size_t i = 0; i < size; i++)
        bytes[i] = letters ? (uint8_t)alphabet[rng_below(rng, letters)] : (uint8_t)rng_next(rng);
    if (size >= 8 && rng_below(rng, 2))
        integer_write(bytes, 4, false, size - 1);
    return bytes;
}

/* The buffers are no larger than promised, so that the sanitizers see any step outside. */
static bool try_operator(const struct mutation *row, const struct dictionary *dictionary,
                         struct rng *rng)
{
    struct mutator mutator = { .rng = rng, .dictionary = dictionary };
    if (row->moves_messages || rng_below(rng, 4) == 0)
        mutator.separator = (struct byte_span){ (const uint8_t *)"ba", 1 + rng_below(rng, 2) };
    mutator.max_size = 1 + rng_below(rng, rng_below(rng, 2) ? 10 : MOST_BYTES);
    mutator.min_size = rng_below(rng, 2) ? rng_below(rng, mutator.max_size + 1) : 0;
    mutator.source_size = rng_below(rng, rng_below(rng, 2) ? 3 : MOST_BYTES);
    uint8_t *source = draw_bytes(rng, mutator.source_size, mutator.source_size);
    mutator.source = mutator.source_size ? source : NULL;

    size_t size = mutator.min_size + rng_below(rng, mutator.max_size - mutator.min_size + 1);
    struct input input = { draw_bytes(rng, size, mutator.max_size), size };
    uint8_t *before = memory_copy(input.bytes, size);

    bool applied = mutation_apply(row, &input, rng_below(rng, size + 1), &mutator);
    bool same = input.size == size && memcmp(input.bytes, before, size) == 0;
    if (input.size < mutator.min_size || input.size > mutator.max_size ||
        (applied ? input.size == 0 : !same))
        fail_msg("%s broke its promise on %zu bytes", row->name, size);
    free(before);
    free(input.bytes);
    free(source);
    return !same;
}

static void test_every_operator_keeps_its_bounds_and_does_something(void **state)
{
    (void)state;
    struct rng rng = rng_from_seed(1);
    struct dictionary dictionary = { 0 };
    const uint8_t token[TOKEN_MAX_BYTES] = "token";
    dictionary_learn(&dictionary, token, 2);
    dictionary_learn(&dictionary, token, sizeof token);
    for (size_t row = 0; row < MUTATION_COUNT; row++) {
        unsigned changes = 0;
        for (int trial = 0; trial < 5000; trial++)
            changes += try_operator(&mutations[row], trial % 4 ? &dictionary : &no_tokens, &rng);
        if (changes < 250 || mutations[row].weight == 0)
            fail_msg("%s hardly ever applies", mutations[row].name);
    }
    dictionary_free(&dictionary);
}

/* Either diff range may lie beyond its input, as after a library has trimmed that. */
static bool splice_diff_anywhere(struct input *input, size_t at, const struct mutator *mutator)
{
    struct mutator with_diff = *mutator;
    with_diff.source_diff = (struct diff_range){ at % 2, (uint32_t)at, MOST_BYTES };
    return havoc_splice_diff(&with_diff, input,
                             (struct diff_range){ at % 3, (uint32_t)at, MOST_BYTES });
}

static void test_a_diff_splice_keeps_the_bounds_of_an_operator(void **state)
{
    (void)state;
    struct rng rng = rng_from_seed(1);
    const struct mutation splice_diff = { .name = "graft", .apply = splice_diff_anywhere };
    unsigned changes = 0;
    for (int trial = 0; trial < 20000; trial++)
        changes += try_operator(&splice_diff, &no_tokens, &rng);
    assert_in_range(changes, 5000, 20000);
}

static bool nest_anywhere(struct input *input, size_t at, const struct mutator *mutator)
{
    struct havoc havoc;
    havoc_init(&havoc, mutator);
    return havoc_repeat_nesting(&havoc, input,
                                (struct diff_range){ at % 3, (uint32_t)at, MOST_BYTES });
}

static void test_repeated_nesting_keeps_the_bounds_of_an_operator(void **state)
{
    (void)state;
    struct rng rng = rng_from_seed(1);
    const struct mutation deepen = { .name = "deepen", .apply = nest_anywhere };
    unsigned changes = 0;
    for (int trial = 0; trial < 20000; trial++)
        changes += try_operator(&deepen, &no_tokens, &rng);
    assert_in_range(changes, 2000, 20000);
}

static const struct mutation *row_named(const char *name)
{
    size_t row = 0;
    while (row + 1 < MUTATION_COUNT && strcmp(mutations[row].name, name) != 0)
        row++;
    assert_string_equal(mutations[row].name, name);
    return &mutations[row];
}

static bool can_turn(const char *name, const char *from, const char *into)
{
    struct rng rng = rng_from_seed(2);
    struct mutator mutator = { .rng = &rng,
                               .dictionary = &no_tokens,
                               .max_size = 40,
                               .source = (const uint8_t *)"x=while;",
                               .source_size = 8 };
    const struct mutation *row = row_named(name);
    uint8_t bytes[40];
    struct input input = { bytes, 0 };
    for (int trial = 0; trial < 50000; trial++) {
        input_load(&input, (const uint8_t *)from, strlen(from), &mutator);
        row->apply(&input, rng_below(&rng, input.size + 1), &mutator);
        if (input.size == strlen(into) && memcmp(bytes, into, input.size) == 0)
            return true;
    }
    return false;
}

static void test_operators_do_what_their_names_say(void **state)
{
    (void)state;
    assert_true(can_turn("change-number", "[12,7]", "[4294967295,7]"));
    assert_true(can_turn("change-number", "x=-100;", "x=100;"));
    assert_true(can_turn("change-number", "1", "-9223372036854775808"));
    assert_true(can_turn("replace-word", "(if a)", "(while a)"));
    assert_true(can_turn("clone-block", "abcd", "ababcdcd"));
    assert_true(can_turn("swap-blocks", "abXcd", "cdXab"));
    assert_true(can_turn("step-integer", "\x01\xff", "\x02\x01"));
    assert_true(can_turn("step-integer", "\xff\x01", "\x01\x02"));
    assert_true(can_turn("align-with-donor", "x=abcde;", "x=whcde;"));
    assert_true(can_turn("repeat-block", "if a;", "if if if if a;"));
    assert_true(can_turn("repeat-in-place", "xab.....", "xababab."));
    assert_true(can_turn("repeat-numbered", "<t k=1/>", "<t k=1 kaaa=1 kbaa=1/>"));
    assert_true(can_turn("nest-blocks", "{\"a\":1}", "{\"a\":{\"a\":{\"a\":1}}}"));
    assert_true(can_turn("nest-blocks", "<a>x</a>", "<a><a><a>x</a></a></a>"));
}

static void test_room_is_made_in_the_offsets_and_lengths_that_an_insertion_moves(void **state)
{
    (void)state;
    /* Offsets before and after position 40, one outside the file, a 32-bit offset and length that
     * span the position, a 64-bit pair that does, and a pair that ends before it. */
    const uint32_t before[] = { 40, 999, 48, 999, 36, 8, 999, 32, 0, 12, 0, 999, 20, 20, 999 };
    const uint32_t after[] = { 40, 999, 56, 999, 36, 16, 999, 32, 0, 20, 0, 999, 20, 20, 999 };
    for (int big_endian = 0; big_endian <= 1; big_endian++) {
        uint8_t bytes[sizeof before];
        struct input input = { bytes, sizeof bytes };
        for (size_t i = 0; i < COUNT_OF(before); i++)
            integer_write(bytes + 4 * i, 4, big_endian, before[i]);
        assert_true(offsets_make_room(&input, 40, 8, big_endian));
        for (size_t i = 0; i < COUNT_OF(after); i++)
            assert_int_equal(integer_read(bytes + 4 * i, 4, big_endian), after[i]);
    }
    uint8_t text[] = "no offsets in here";
    assert_false(offsets_make_room(&(struct input){ text, sizeof text }, 4, 8, false));
}

static void test_load_cuts_and_pads_to_the_size_limits(void **state)
{
    (void)state;
    struct mutator mutator = { .min_size = 4, .max_size = 6 };
    uint8_t bytes[6] = "......";
    struct input input = { bytes, 0 };
    input_load(&input, (const uint8_t *)"ab", 2, &mutator);
    assert_int_equal(input.size, 4);
    assert_memory_equal(bytes, "ab\0\0", 4);
    input_load(&input, (const uint8_t *)"abcdefgh", 8, &mutator);
    assert_int_equal(input.size, 6);
}

static void test_havoc_changes_nearly_every_input_without_bloating_it(void **state)
{
    (void)state;
    const size_t sizes[] = { 0, 1, 20, 300, 5000 };
    const size_t trials = 20000;
    struct rng rng = rng_from_seed(3);
    struct havoc havoc;
    havoc_init(&havoc, &(struct mutator){
                           .rng = &rng, .dictionary = &no_tokens, .max_size = INPUT_MAX_BYTES });
    struct input input = { memory_alloc(INPUT_MAX_BYTES, 1), 0 };
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        uint8_t *seed = draw_bytes(&rng, sizes[i], sizes[i]);
        size_t unchanged = 0;
        size_t total_size = 0;
        for (size_t trial = 0; trial < trials; trial++) {
            input_load(&input, seed, sizes[i], &havoc.mutator);
            assert_in_range(havoc_mutate(&havoc, &input, (struct diff_range){ 0 }), 1,
                            1u << HAVOC_MAX_DEPTH);
            unchanged += input.size == sizes[i] && memcmp(input.bytes, seed, sizes[i]) == 0;
            total_size += input.size;
        }
        assert_in_range(unchanged, 0, trials / 25);
        assert_in_range(total_size / trials, sizes[i] * 9 / 10, sizes[i] * 5 / 4 + 16);
        free(seed);
    }
    free(input.bytes);
}

/* How deep a parser gets in which each level takes a keyword and a bracket. */
static size_t depth_of(const struct input *input)
{
    size_t depth = 0;
    while (4 * depth + 4 <= input->size && memcmp(input->bytes + 4 * depth, "not(", 4) == 0)
        depth++;
    return depth;
}

static void test_havoc_multiplies_nesting_from_record_to_record(void **state)
{
    (void)state;
    struct rng rng = rng_from_seed(4);
    struct havoc havoc;
    havoc_init(&havoc, &(struct mutator){
                           .rng = &rng, .dictionary = &no_tokens, .max_size = INPUT_MAX_BYTES });
    struct input best = { memory_alloc(INPUT_MAX_BYTES, 1), 0 };
    struct input input = { memory_alloc(INPUT_MAX_BYTES, 1), 0 };
    input_load(&best, (const uint8_t *)"not(a) and b", 12, &havoc.mutator);
    size_t record = 1;
    for (int run = 0; run < 10000 && record < 5000; run++) {
        input_load(&input, best.bytes, best.size, &havoc.mutator);
        havoc_mutate(&havoc, &input, (struct diff_range){ 0 });
        size_t depth = depth_of(&input);
        if (depth > record + record / 8) {
            record = depth;
            input_load(&best, input.bytes, input.size, &havoc.mutator);
        }
    }
    assert_in_range(record, 5000, INPUT_MAX_BYTES);
    free(input.bytes);
    free(best.bytes);
}

/* The nesting is a twentieth of the input. The rest is noise and padding, and has the diff range.
 */
static void test_repeated_nesting_finds_where_an_input_repeats_itself(void **state)
{
    (void)state;
    enum { LEVELS = 25, SEED_BYTES = 2000, TRIALS = 2000 };
    struct rng rng = rng_from_seed(6);
    uint8_t seed[SEED_BYTES] = { 0 };
    for (size_t i = 0; i < SEED_BYTES / 2; i++)
        seed[i] = i / 4 < LEVELS ? (uint8_t) "not("[i % 4] : (uint8_t)rng_next(&rng);

    struct havoc havoc;
    havoc_init(&havoc, &(struct mutator){
                           .rng = &rng, .dictionary = &no_tokens, .max_size = INPUT_MAX_BYTES });
    struct input input = { memory_alloc(INPUT_MAX_BYTES, 1), 0 };
    unsigned deeper = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        input_load(&input, seed, sizeof seed, &havoc.mutator);
        havoc_repeat_nesting(&havoc, &input,
                             (struct diff_range){ true, SEED_BYTES / 2, SEED_BYTES });
        deeper += depth_of(&input) > LEVELS;
    }
    assert_in_range(deeper, TRIALS / 10, TRIALS);
    free(input.bytes);
}

static void test_a_splice_differs_from_both_parents(void **state)
{
    (void)state;
    struct rng rng = rng_from_seed(5);
    struct mutator mutator = {
        .rng = &rng, .max_size = 8, .source = (const uint8_t *)"..BB....!!", .source_size = 10
    };
    uint8_t bytes[8];
    struct input input = { bytes, 0 };
    input_load(&input, (const uint8_t *)"..A.", 3, &mutator);
    assert_false(havoc_splice(&mutator, &input));
    input_load(&input, (const uint8_t *)"..AA..", 6, &mutator);
    assert_true(havoc_splice(&mutator, &input));
    assert_int_equal(input.size, 8);
    assert_memory_equal(bytes, "..AB....", 8);
}

static void test_boundary_values_fit_their_width_and_are_distinct(void **state)
{
    (void)state;
    for (size_t width = 1; width <= 8; width *= 2) {
        for (size_t i = 0; i < boundary_count(width); i++) {
            int64_t beyond = boundary_values[i] >> (8 * width - 1);
            assert_true(beyond == 0 || beyond == -1);
            for (size_t other = 0; other < i; other++)
                assert_true(boundary_values[i] != boundary_values[other]);
        }
    }
}

static void test_integers_are_read_and_written_in_both_byte_orders(void **state)
{
    (void)state;
    uint8_t bytes[4] = { 0 };
    integer_write(bytes, 3, true, 0xff010203);
    assert_memory_equal(bytes, "\1\2\3\0", 4);
    assert_int_equal(integer_read(bytes, 3, true), 0x010203);
    assert_int_equal(integer_read(bytes, 3, false), 0x030201);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_every_operator_keeps_its_bounds_and_does_something),
        cmocka_unit_test(test_a_diff_splice_keeps_the_bounds_of_an_operator),
        cmocka_unit_test(test_repeated_nesting_keeps_the_bounds_of_an_operator),
        cmocka_unit_test(test_operators_do_what_their_names_say),
        cmocka_unit_test(test_room_is_made_in_the_offsets_and_lengths_that_an_insertion_moves),
        cmocka_unit_test(test_load_cuts_and_pads_to_the_size_limits),
        cmocka_unit_test(test_havoc_changes_nearly_every_input_without_bloating_it),
        cmocka_unit_test(test_havoc_multiplies_nesting_from_record_to_record),
        cmocka_unit_test(test_repeated_nesting_finds_where_an_input_repeats_itself),
        cmocka_unit_test(test_a_splice_differs_from_both_parents),
        cmocka_unit_test(test_boundary_values_fit_their_width_and_are_distinct),
        cmocka_unit_test(test_integers_are_read_and_written_in_both_byte_orders),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
