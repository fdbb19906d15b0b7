/* Mutation of inputs that hold several messages. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include "mutate/havoc.h"

#define ORIGINAL "AA<<NEXT>>BBB<<NEXT>>C"

static const struct dictionary no_tokens;

static struct mutator mutator_for(enum input_kind kind, struct rng *rng)
{
    return (struct mutator){ .rng = rng,
                             .dictionary = &no_tokens,
                             .max_size = 200,
                             .separator = message_separator(kind),
                             .source = (const uint8_t *)"xyz",
                             .source_size = 3 };
}

/* Whether some try at the second message gives the expected text. */
static bool can_give(const char *name, const char *expected)
{
    struct rng rng = rng_from_seed(1);
    struct mutator mutator = mutator_for(INPUT_SOCKET, &rng);
    const struct mutation *row = mutations;
    while (strcmp(row->name, name) != 0)
        row++;
    uint8_t bytes[200];
    struct input input = { bytes, 0 };
    for (int trial = 0; trial < 50; trial++) {
        input_load(&input, (const uint8_t *)ORIGINAL, strlen(ORIGINAL), &mutator);
        if (mutation_apply(row, &input, strlen("AA<<NEXT>>B"), &mutator) &&
            input.size == strlen(expected) && memcmp(bytes, expected, input.size) == 0)
            return true;
    }
    return false;
}

static void test_whole_messages_come_go_and_move(void **state)
{
    (void)state;
    assert_true(can_give("insert-message", "AA<<NEXT>>xyz<<NEXT>>BBB<<NEXT>>C"));
    assert_true(can_give("insert-message", "AA<<NEXT>>BBB<<NEXT>>xyz<<NEXT>>C"));
    assert_true(can_give("repeat-message", "AA<<NEXT>>BBB<<NEXT>>C<<NEXT>>BBB"));
    assert_true(can_give("replace-message", "AA<<NEXT>>xyz<<NEXT>>C"));
    assert_true(can_give("delete-message", "AA<<NEXT>>C"));
    assert_true(can_give("swap-messages", "AA<<NEXT>>C<<NEXT>>BBB"));
    assert_true(can_give("split-message", "AA<<NEXT>>B<<NEXT>>BB<<NEXT>>C"));
}

static void test_an_operator_on_bytes_spares_the_other_messages(void **state)
{
    (void)state;
    static const char head[] = "AA<<NEXT>>";
    static const char tail[] = "<<NEXT>>C";
    struct rng rng = rng_from_seed(1);
    struct mutator mutator = mutator_for(INPUT_SOCKET, &rng);
    uint8_t bytes[200];
    struct input input = { bytes, 0 };
    for (int trial = 0; trial < 20000; trial++) {
        const struct mutation *row = &mutations[rng_below(&rng, MUTATION_COUNT)];
        input_load(&input, (const uint8_t *)ORIGINAL, strlen(ORIGINAL), &mutator);
        if (!row->moves_messages)
            mutation_apply(row, &input, strlen(head) + rng_below(&rng, 11), &mutator);
        assert_memory_equal(bytes, head, strlen(head));
        assert_memory_equal(bytes + input.size - strlen(tail), tail, strlen(tail));
    }
}

static void test_a_file_gets_no_operator_for_messages(void **state)
{
    (void)state;
    struct rng rng = rng_from_seed(1);
    struct mutator mutator = mutator_for(INPUT_FILE, &rng);
    struct havoc havoc;
    havoc_init(&havoc, &mutator);
    for (unsigned ticket = 0; ticket < havoc.ticket_count; ticket++)
        assert_false(mutations[havoc.tickets[ticket]].moves_messages);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_whole_messages_come_go_and_move),
        cmocka_unit_test(test_an_operator_on_bytes_spares_the_other_messages),
        cmocka_unit_test(test_a_file_gets_no_operator_for_messages),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
