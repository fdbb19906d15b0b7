/* The exec back end: a new process for every run. */
#ifndef MOBFUZZ_EXECUTOR_BACKEND_EXEC_H
#define MOBFUZZ_EXECUTOR_BACKEND_EXEC_H

#include "executor/backend.h"
#include "executor/target.h"

/* Runs the batch's next input. A process that dies before its runtime has started has not seen the
 * input, so another is started. */
enum attempt exec_run_one(struct target *target, struct batch *batch, struct error *err);

#endif
