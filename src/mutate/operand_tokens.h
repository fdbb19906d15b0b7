/* The automatic dictionary: the strings and magic numbers that a program compares its input with,
 * taken from the operand log. Havoc can then put them where no replacement would. */
#ifndef MOBFUZZ_MUTATE_OPERAND_TOKENS_H
#define MOBFUZZ_MUTATE_OPERAND_TOKENS_H

#include "base/hash_set.h"
#include "mutate/mutation.h"
#include "protocol/comparison.h"

/* Each search for an operand reads the whole input. An entry gets as many as read this much, which
 * takes about as long as its runs, but a huge one still gets a few. */
#define SEARCH_MAX_BYTES (4u << 20)
#define SEARCH_MIN_COUNT 32u

/* Strings join the learned tokens. Numbers join the constants, in both byte orders, so that they
 * cannot crowd the strings out. `known` starts empty, and remembers what has been offered. */
void dictionary_learn_operands(struct dictionary *dictionary, struct hash_set *known,
                               struct comparisons log, const struct input *input);

#endif
