/* A growing list of strings in the form that exec takes: arguments, or NAME=value variables. */
#ifndef MOBFUZZ_EXECUTOR_WORD_LIST_H
#define MOBFUZZ_EXECUTOR_WORD_LIST_H

#include <stddef.h>

#include "base/error.h"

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

/* Fills an empty list with our own variables, but for the protocols', and then those in extra. */
bool word_list_inherit(struct word_list *variables, const char *extra, struct error *err);

/* The slot of the variable that an assignment, or a bare name, is about. NULL if there is none. */
char **word_list_find(const struct word_list *variables, const char *assignment);

/* The value of a variable, or "" if the list has none. */
const char *word_list_value(const struct word_list *variables, const char *name);

/* The first takes over its string. The second reads AFL_TARGET_ENV's words, without the quotes. */
void word_list_assign(struct word_list *variables, char *assignment);
bool word_list_assign_words(struct word_list *variables, const char *all, struct error *err);

#endif
