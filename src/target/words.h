/* A growing list of strings in the form that exec takes. */
#ifndef MOBFUZZ_TARGET_WORDS_H
#define MOBFUZZ_TARGET_WORDS_H

#include <stddef.h>

/* All zero is an empty list. Once it has a word, items ends in NULL. */
struct words {
    char **items;
    size_t count;
    size_t capacity;
};

/* Takes over an allocated string. */
void words_add(struct words *words, char *word);
void words_free(struct words *words);

#endif
