/* A list of command-line arguments, and the response files (@file) that stand for such lists. */
#ifndef MOBFUZZ_DRIVER_ARGUMENTS_H
#define MOBFUZZ_DRIVER_ARGUMENTS_H

#include <stdbool.h>
#include <stddef.h>

/* All zero is the empty list. It owns its strings, and a NULL follows the last, as exec wants. */
struct arguments {
    char **items;
    size_t count;
    size_t capacity;
};

void arguments_add(struct arguments *list, const char *argument);
void arguments_add_all(struct arguments *list, const char *const *arguments, size_t count);
void arguments_append(struct arguments *list, const struct arguments *more);
void arguments_free(struct arguments *list);

/* Adds any number of arguments, written out in the call. */
#define ARGUMENTS_ADD(list, ...)                                                                   \
    arguments_add_all(list, (const char *const[]){ __VA_ARGS__ },                                  \
                      sizeof((const char *const[]){ __VA_ARGS__ }) / sizeof(char *))

/* Adds an argument or, for @file, the arguments in that file, read as clang and GCC read them. A
 * file that cannot be read stays as it is, for the compiler to report. */
void arguments_add_expanded(struct arguments *list, const char *argument);

/* If the list may be too long for exec, moves all but its first item into a response file that
 * lives in memory and is inherited by the next program. */
void arguments_fit_for_exec(struct arguments *list);

/* True if text is one of the space-separated words. */
bool is_one_of(const char *text, const char *words);

#endif
