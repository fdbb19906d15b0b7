/* Foresees whether a program will look for leaks.
 *
 * The sanitizer itself decides that, from options that we pass on as they are. But a check works
 * only with stacks for every block, which slow all other runs, and those are chosen before the
 * program starts, perhaps behind a wrapper script. */
#ifndef MOBFUZZ_EXECUTOR_LEAK_CHECKS_H
#define MOBFUZZ_EXECUTOR_LEAK_CHECKS_H

#include <stdbool.h>

#include "executor/word_list.h"

enum leak_checker {
    CHECKER_UNSEEN,  /* none in the file, though a wrapper may start a program that has one */
    CHECKER_IN_ASAN, /* off unless asked for */
    CHECKER_ALONE,   /* on unless refused */
};

/* The sanitizer options that a program carries: __asan_default_options and its kin, and a link
 * with -fsanitize=leak. Our defaults reach it in variables, which would override them. */
struct built_in_options {
    char *text;      /* in the sanitizers' syntax, or NULL; the owner frees it */
    bool can_answer; /* the program's runtime knows the question */
    bool is_exact;   /* it has answered */
    bool has_suppressions;
};

struct leak_checks {
    enum leak_checker checker;
    struct built_in_options built_in;

    bool are_on;
    bool has_suppressions;
    bool lacks_stacks; /* the user's malloc_context_size would hide every leak */
};

/* Reads the program's file. Of one that cannot answer, it takes the first string that has the form
 * of options and sets detect_leaks. */
void leak_checks_search_file(struct built_in_options *options, const char *bytes, size_t size);

/* Asks a program that can answer, and fills in the rest from that and the user's variables. */
void leak_checks_foresee(struct leak_checks *leaks, const char *path,
                         const struct word_list *variables);

/* The options without which a leak would be missed, or a suppressed one reported. The caller frees
 * them. */
char *leak_checks_required_options(const struct leak_checks *leaks);

#endif
