/* Explains why a target does not run. Its output normally goes nowhere, so it is started once more
 * to hear what it has to say. */
#ifndef MOBFUZZ_EXECUTOR_DIAGNOSIS_H
#define MOBFUZZ_EXECUTOR_DIAGNOSIS_H

#include "executor/target.h"

/* For a target that never became a fork server: it ended with wait_status, or fell silent. */
void diagnose_failed_start(struct target *target, bool has_ended, int wait_status,
                           struct error *err);

/* Appends the end of the target's stderr for this input to the cause. No server may be running. */
void diagnose_stderr(struct target *target, const uint8_t *input, size_t size, struct error *err);

/* True, with err filled, if a run's exit status is the dynamic loader's and not the program's. */
bool diagnose_failed_load(struct target *target, int exit_code, struct error *err);

/* After runs. True, with the error, if the program has not come to take its kind of input. The
 * first time that it has, says where the input goes. */
bool diagnose_untaken_input(struct target *target, struct error *err);

#endif
