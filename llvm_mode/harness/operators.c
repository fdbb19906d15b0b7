#include "llvm_mode/harness/operators.h"

#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"
#include "mutate/havoc.h"
#include "mutate/replacement.h"

/* How often a call tries to solve a comparison, and how many it looks at for that. */
#define SOLVE_PERCENT 25
#define SOLVE_TRIES   4

/* How often its data is kept, for later calls to take blocks from. */
#define KEEP_SOURCE_PERCENT 10

void __msan_scoped_disable_interceptor_checks(void) __attribute__((weak));
void __msan_scoped_enable_interceptor_checks(void) __attribute__((weak));
void __msan_unpoison(const volatile void *bytes, size_t size) __attribute__((weak));

static struct rng rng;
static struct dictionary dictionary;
static struct comparisons comparisons;
static struct havoc havoc;

void __mobfuzz_operators_hear(const struct mutator_message *message, void *bytes)
{
    struct token_list tokens = { .tokens = bytes, .count = message->size / sizeof(struct token) };
    if (message->kind == MESSAGE_MUTANTS)
        rng = rng_from_seed(~(uint64_t)message->seed);
    if (message->kind == MESSAGE_USER_TOKENS)
        dictionary.user = tokens;
    if (message->kind == MESSAGE_CONSTANTS)
        dictionary.constants = tokens;
    if (message->kind == MESSAGE_LEARNED_TOKENS)
        dictionary.learned = tokens;
    if (message->kind == MESSAGE_COMPARISONS)
        comparisons = (struct comparisons){ bytes, message->size / sizeof(struct operand_pair) };
}

/* The data may be unpacked as the program will see it, so an operand may be found here that is
 * nowhere in the input itself. */
static bool solve_comparison(struct input *data)
{
    static uint8_t room[INPUT_MAX_BYTES];
    const struct operand_pair *pair = &comparisons.items[rng_below(&rng, comparisons.count)];
    bool has_constant =
        pair->kind == COMPARISON_CONSTANT || pair->kind == COMPARISON_FLOAT_CONSTANT;
    bool seeks_left = has_constant || rng_below(&rng, 2);
    const struct sighting seen = { data->bytes, seeks_left ? &pair->left : &pair->right };
    const struct operand_search search = { .kind = pair->kind,
                                           .input_size = data->size,
                                           .original = seen,
                                           .colorized = seen,
                                           .max_places = GUESS_MAX_PLACES };
    struct places places = places_find(&search, &rng);
    if (places.count == 0)
        return false;

    struct replacement ways[REPLACEMENTS_PER_PLACE];
    size_t count = replacements_for(&places.items[rng_below(&rng, places.count)],
                                    seeks_left ? &pair->right : &pair->left, data->size, ways);
    struct replacement *way = &ways[rng_below(&rng, count)];
    struct input solved = { .bytes = room };
    if (count == 0 || !replacement_reduce(way, data->bytes) ||
        !replacement_apply(way, data, &solved, &havoc.mutator))
        return false;
    input_load(data, solved.bytes, solved.size, &havoc.mutator);
    return true;
}

static void mutate(struct input *data)
{
    static uint8_t source[INPUT_MAX_BYTES];
    if (rng_chance(&rng, KEEP_SOURCE_PERCENT)) {
        havoc.mutator.source = memcpy(source, data->bytes, data->size);
        havoc.mutator.source_size = data->size;
    }
    bool solves = comparisons.count > 0 && rng_chance(&rng, SOLVE_PERCENT);
    for (unsigned tries = 0; solves && tries < SOLVE_TRIES; tries++)
        if (solve_comparison(data))
            return;
    havoc_mutate(&havoc, data, (struct diff_range){ 0 });
}

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size)
{
    if (max_size == 0)
        return 0;
    if (__msan_unpoison)
        __msan_scoped_disable_interceptor_checks();
    if (!havoc.ticket_count)
        havoc_init(&havoc,
                   &(struct mutator){ .rng = &rng, .dictionary = &dictionary, .min_size = 1 });
    havoc.mutator.max_size = MIN(max_size, INPUT_MAX_BYTES);
    struct input input = { .bytes = data };
    input_load(&input, data, size, &havoc.mutator);
    mutate(&input);
    if (__msan_unpoison) {
        __msan_unpoison(data, input.size);
        __msan_scoped_enable_interceptor_checks();
    }
    return input.size;
}
