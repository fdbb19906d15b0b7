/* The sanitizer options that a program carries: __asan_default_options and its kin, and a link
 * with -fsanitize=leak. Our defaults reach it in variables, which would override them. */
#ifndef MOBFUZZ_EXECUTOR_BUILT_IN_OPTIONS_H
#define MOBFUZZ_EXECUTOR_BUILT_IN_OPTIONS_H

#include <stdbool.h>

#include "executor/word_list.h"

struct built_in_options {
    char *text;      /* in the sanitizers' syntax, or NULL; the owner frees it */
    bool can_answer; /* the program's runtime knows the question */
    bool is_exact;   /* it has answered */
    bool has_suppressions;
};

/* Starts a program that can answer, with these variables. It ends before main. One that fails to
 * start stays unknown, and its first real start will show why. */
void built_in_options_ask(struct built_in_options *options, const char *path,
                          const struct word_list *variables);

#endif
