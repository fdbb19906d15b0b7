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

/* Adds what --guard-heap needs, given the path of GUARD_LIBRARY. */
void environment_guard_heap(struct word_list *variables, const char *library);

#endif
