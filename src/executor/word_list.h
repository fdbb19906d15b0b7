/* A growing list of strings in the form that exec takes. */
#ifndef MOBFUZZ_EXECUTOR_WORD_LIST_H
#define MOBFUZZ_EXECUTOR_WORD_LIST_H

#include <stddef.h>

/* All zero is an empty list. Once it has a word, items ends in NULL. */
struct word_list {
    char **items;
    size_t count;
    size_t capacity;
};

/* Takes over an allocated string. */
void word_list_add(struct word_list *words, char *word);
void word_list_free(struct word_list *words);

/* The same command line for another program. Free the array, but not its strings. */
char **word_list_with_first(char *const *argv, const char *first);

/* A copy of the argument with the path, unless that is NULL, in place of its first @@. */
char *word_list_fill_in(const char *argument, const char *path);

#endif
