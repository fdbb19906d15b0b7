/* The fuzzer's side of the translator: what it is asked for, and what it tells. */
#ifndef MOBFUZZ_EXECUTOR_TRANSLATION_H
#define MOBFUZZ_EXECUTOR_TRANSLATION_H

#include "executor/target.h"

struct translation {
    uint32_t start_up_ms; /* of the fork server */
    bool has_read_report;
    bool has_told_of_false[OUTCOME_TIMEOUT + 1];
    bool has_told_of[ESCAPE_COUNT];
};

/* Warns that each variable whose assignment starts so has no effect, for this reason. */
void translation_warn_of_variables(const char *start, const char *reason);

/* Warns of settings that the program's way of running does not heed. */
void translation_check_settings(const struct target_config *config, const struct program *program);

/* Takes in the tokens, and tells the user what is covered and when runs were not. Call it when the
 * target has started, without a run, and then with the last run of each request. */
void translation_listen(struct translation *translation, struct target *target,
                        const struct run *last);

/* A crash or hang counts only if the untouched program has it too. These say how to run that,
 * whether it can have the same input (a pipe has lost it), and give the failed run its outcome. */
struct target_config translation_untouched_config(const struct target *target);
uint32_t translation_untouched_timeout_ms(const struct translation *translation,
                                          uint32_t timeout_ms);
bool translation_can_repeat(const struct target_config *config);
void translation_adopt(struct translation *translation, struct run_result *result,
                       const struct run_result *untouched);

#endif
