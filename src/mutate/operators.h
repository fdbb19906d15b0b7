/* The operators behind the table in operator_table.c, and what they have in common. Each keeps the
 * promises of struct mutation. Only src/mutate includes this. */
#ifndef MOBFUZZ_MUTATE_OPERATORS_H
#define MOBFUZZ_MUTATE_OPERATORS_H

#include <string.h>

#include "base/numbers.h"
#include "mutate/mutation.h"

/* Most blocks are at most this long. One in MUTATE_LONG_BLOCK_ODDS may be as long as the input. */
#define MUTATE_SHORT_BLOCK_BYTES 32
#define MUTATE_LONG_BLOCK_ODDS   8

typedef bool mutation_operator(struct input *input, size_t at, const struct mutator *mutator);

/* value_operators.c */
mutation_operator flip_bit, set_random_byte, set_small_byte, swap_bytes, reverse_integer;
mutation_operator step_byte, step_integer, set_boundary_byte, set_boundary_integer, set_length;

/* block_operators.c */
mutation_operator insert_byte, insert_run, fill_run, delete_block, cut_tail, clone_block;
mutation_operator copy_block, swap_blocks, insert_from_source, copy_from_source, align_with_source;
mutation_operator insert_token, copy_token;

/* text_operators.c */
mutation_operator change_number, replace_word, set_character;

/* nesting_operators.c */
mutation_operator repeat_block, repeat_in_place, repeat_and_relocate, repeat_numbered, nest_blocks;

/* message_operators.c */
mutation_operator insert_message, repeat_message, replace_message, delete_message, swap_messages;
mutation_operator split_message;

/* Whether the bytes at the position, which is from 0 to the input's size, come again within one
 * level of nesting, as in "((((" or "<a><a>". Zeros do not count, being mostly padding. */
bool is_repeated_at(const struct input *input, size_t at);

/* From 1 to limit, which is not 0. Each doubling is about as likely as the next. */
static inline size_t draw_magnitude(struct rng *rng, size_t limit)
{
    unsigned doublings = 64 - (unsigned)__builtin_clzll(limit);
    size_t low = (size_t)1 << rng_below(rng, doublings);
    return low + rng_below(rng, MIN(low, limit - low + 1));
}

/* The length of a block, from 1 to limit, which is not 0. Mostly short. */
static inline size_t draw_length(struct rng *rng, size_t limit)
{
    bool may_be_long = rng_below(rng, MUTATE_LONG_BLOCK_ODDS) == 0;
    return draw_magnitude(rng, may_be_long ? limit : MIN(limit, MUTATE_SHORT_BLOCK_BYTES));
}

/* The position, moved back if need be so that length bytes fit. The input has that many. */
static inline size_t fit(const struct input *input, size_t at, size_t length)
{
    return MIN(at, input->size - length);
}

static inline size_t room_to_grow(const struct input *input, const struct mutator *mutator)
{
    return mutator->max_size - input->size;
}

static inline size_t room_to_shrink(const struct input *input, const struct mutator *mutator)
{
    size_t least = MAX(mutator->min_size, 1);
    return input->size > least ? input->size - least : 0;
}

/* Turns old_length bytes at the position into new_length, and returns them to be filled. */
static inline uint8_t *resize_block(struct input *input, size_t at, size_t old_length,
                                    size_t new_length)
{
    uint8_t *block = input->bytes + at;
    memmove(block + new_length, block + old_length, input->size - at - old_length);
    input->size = input->size - old_length + new_length;
    return block;
}

#endif
