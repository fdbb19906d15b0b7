#include "mutate/dictionary.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/numbers.h"

/* Havoc finds a single byte by itself. */
#define AUTOMATIC_MIN_BYTES 2

/* A list of fewer tokens than this is drawn less often, or its few would fill every input. */
#define FULL_SHARE_TOKENS 16

static struct token token_of(const uint8_t *bytes, size_t size)
{
    struct token token = { .size = (uint8_t)size };
    memcpy(token.bytes, bytes, size);
    return token;
}

static int compare_tokens(const void *a, const void *b)
{
    const struct token *left = a;
    const struct token *right = b;
    if (left->size != right->size)
        return left->size - right->size;
    return memcmp(left->bytes, right->bytes, left->size);
}

void token_list_append(struct token_list *list, const uint8_t *bytes, size_t size)
{
    list->tokens =
        memory_grow(list->tokens, &list->capacity, list->count + 1, sizeof *list->tokens);
    list->tokens[list->count++] = token_of(bytes, size);
}

void token_list_sort(struct token_list *list)
{
    if (list->count == 0)
        return;
    qsort(list->tokens, list->count, sizeof *list->tokens, compare_tokens);
    size_t kept = 1;
    for (size_t i = 1; i < list->count; i++)
        if (compare_tokens(&list->tokens[i], &list->tokens[kept - 1]) != 0)
            list->tokens[kept++] = list->tokens[i];
    list->count = kept;
}

static bool sorted_list_has(const struct token_list *list, const struct token *token)
{
    return list->count > 0 &&
           bsearch(token, list->tokens, list->count, sizeof *token, compare_tokens);
}

static bool is_useful_size(size_t size)
{
    return size >= AUTOMATIC_MIN_BYTES && size <= TOKEN_MAX_BYTES;
}

void dictionary_add_constants(struct dictionary *dictionary, const uint8_t *records, size_t size)
{
    struct token_list *list = &dictionary->constants;
    for (size_t at = 0; at < size && records[at] < size - at; at += 1 + (size_t)records[at])
        if (is_useful_size(records[at]))
            token_list_append(list, records + at + 1, records[at]);
    token_list_sort(list);

    if (list->count <= DICTIONARY_MAX_CONSTANTS)
        return;
    for (size_t i = 0; i < DICTIONARY_MAX_CONSTANTS; i++)
        list->tokens[i] = list->tokens[i * list->count / DICTIONARY_MAX_CONSTANTS];
    list->count = DICTIONARY_MAX_CONSTANTS;
}

bool dictionary_learn(struct dictionary *dictionary, const uint8_t *bytes, size_t size)
{
    if (!is_useful_size(size))
        return false;
    struct token token = token_of(bytes, size);
    if (sorted_list_has(&dictionary->user, &token) ||
        sorted_list_has(&dictionary->constants, &token))
        return false;
    struct token_list *list = &dictionary->learned;
    for (size_t i = 0; i < list->count; i++)
        if (compare_tokens(&list->tokens[i], &token) == 0)
            return false;

    if (list->count < DICTIONARY_MAX_LEARNED) {
        token_list_append(list, bytes, size);
    } else {
        list->tokens[dictionary->oldest_learned] = token;
        dictionary->oldest_learned = (dictionary->oldest_learned + 1) % DICTIONARY_MAX_LEARNED;
    }
    return true;
}

const struct token *dictionary_draw(const struct dictionary *dictionary, struct rng *rng)
{
    /* The user knows the format, so that list counts double. */
    size_t user = 2 * MIN(dictionary->user.count, FULL_SHARE_TOKENS);
    size_t constants = MIN(dictionary->constants.count, FULL_SHARE_TOKENS);
    size_t learned = MIN(dictionary->learned.count, FULL_SHARE_TOKENS);
    if (user + constants + learned == 0)
        return NULL;

    size_t ticket = rng_below(rng, user + constants + learned);
    const struct token_list *list = &dictionary->learned;
    if (ticket < user)
        list = &dictionary->user;
    else if (ticket < user + constants)
        list = &dictionary->constants;
    return &list->tokens[rng_below(rng, list->count)];
}

void dictionary_free(struct dictionary *dictionary)
{
    free(dictionary->user.tokens);
    free(dictionary->constants.tokens);
    free(dictionary->learned.tokens);
    *dictionary = (struct dictionary){ 0 };
}
