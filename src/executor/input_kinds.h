/* The fuzzer's side of --input socket and --input argv. The target's runtime does the work; see
 * protocol/input_kind.h. With the usual kind of input, all of these do nothing and succeed. */
#ifndef MOBFUZZ_EXECUTOR_INPUT_KINDS_H
#define MOBFUZZ_EXECUTOR_INPUT_KINDS_H

#include "base/error.h"
#include "executor/program.h"
#include "executor/target_config.h"
#include "executor/word_list.h"

/* Refuses, before anything is started, what could not work or would open a real port. */
bool input_kind_check(const struct target_config *config, const struct program *program,
                      struct error *err);

/* The scratch folder is one that is ours alone, or NULL. */
void input_kind_set_variables(struct word_list *variables, const struct target_config *config,
                              const char *scratch_folder);

#endif
