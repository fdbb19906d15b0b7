/* Tokens for the mutator: the user's, the program's constants, and those learned while fuzzing.
 * dictionary_file.h reads the user's. */
#ifndef MOBFUZZ_MUTATE_DICTIONARY_H
#define MOBFUZZ_MUTATE_DICTIONARY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/rng.h"
#include "config.h"

struct token {
    uint8_t size; /* from 1 to TOKEN_MAX_BYTES */
    uint8_t bytes[TOKEN_MAX_BYTES];
};

/* No token is in a list twice. Adding one may move the others. */
struct token_list {
    struct token *tokens;
    size_t count;
    size_t capacity;
};

/* All zero is an empty dictionary. Read the lists freely. */
struct dictionary {
    struct token_list user;      /* from -x; shortest first */
    struct token_list constants; /* from the binary; shortest first */
    struct token_list learned;   /* from the stages; the ones worth saving */
    size_t oldest_learned;
};

/* Adds the binary's records, each a length byte and then that many bytes. Ignores a record that is
 * cut short, and those of a useless size. Keeps an even sample if there are too many. */
void dictionary_add_constants(struct dictionary *dictionary, const uint8_t *records, size_t size);

/* Adds a token, in place of the oldest if the list is full. Returns false if any list has it
 * already, or if it is under 2 or over TOKEN_MAX_BYTES bytes long. */
bool dictionary_learn(struct dictionary *dictionary, const uint8_t *bytes, size_t size);

/* A random token, or NULL if there are none. A short list is not drowned by a long one. */
const struct token *dictionary_draw(const struct dictionary *dictionary, struct rng *rng);

void dictionary_free(struct dictionary *dictionary);

/* For filling a list: append tokens of a valid size, then sort, which also drops repeats. */
void token_list_append(struct token_list *list, const uint8_t *bytes, size_t size);
void token_list_sort(struct token_list *list);

#endif
