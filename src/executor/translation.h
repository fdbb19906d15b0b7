/* The fuzzer's side of the translator: what it is asked for, and what it tells. */
#ifndef MOBFUZZ_EXECUTOR_TRANSLATION_H
#define MOBFUZZ_EXECUTOR_TRANSLATION_H

#include "executor/target.h"

struct translation {
    struct executor *untouched; /* the same program by itself; started at the first crash */
    bool has_read_report;
    bool has_told_of_false_crash;
    bool has_told_of[ESCAPE_COUNT];
};

/* Warns of settings that the program's way of running does not heed. */
void translation_check_settings(const struct target_config *config, const struct program *program);

/* Takes in the tokens, and tells the user what is covered and when runs were not. Call it when the
 * target has started, without a run, and then with the last run of each request. */
void translation_listen(struct translation *translation, struct target *target,
                        const struct run *last);

/* For a run that has crashed: gives it the outcome that the untouched program has. */
bool translation_confirm(struct translation *translation, const struct target *target,
                         struct batch *batch, struct run *run, struct error *err);

#endif
