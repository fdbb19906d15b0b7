/* The variables that a target starts with: ours, then the protocols' and the sanitizers'. */
#ifndef MOBFUZZ_EXECUTOR_ENVIRONMENT_H
#define MOBFUZZ_EXECUTOR_ENVIRONMENT_H

#include "base/error.h"
#include "executor/program.h"
#include "executor/shared_memory.h"
#include "executor/target_config.h"
#include "executor/word_list.h"

/* Fills an empty list. Fails only on a malformed AFL_TARGET_ENV. */
bool environment_build(struct word_list *variables, const struct target_config *config,
                       const struct program *program, const struct shared_memory *memory,
                       bool has_server, struct error *err);

/* Fills an empty list with the user's part alone: our own variables, then AFL_TARGET_ENV. */
bool environment_inherit(struct word_list *variables, const struct target_config *config,
                         struct error *err);

/* The value of a variable, or "" if the list has none. */
const char *environment_value(const struct word_list *variables, const char *name);

/* Adds the NAME=value words of AFL_TARGET_ENV, without their quotes. */
bool environment_assign_words(struct word_list *variables, const char *all, struct error *err);

#endif
