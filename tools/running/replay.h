/* Runs inputs for a companion command, which wants every result whole and true: with its traces,
 * and with a crash tried again in a fresh process. A stop signal counts as an error here. */
#ifndef MOBFUZZ_TOOLS_RUNNING_REPLAY_H
#define MOBFUZZ_TOOLS_RUNNING_REPLAY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/error.h"
#include "base/folder.h"
#include "executor/executor.h"
#include "tools/running/progress.h"

struct replay {
    struct executor *executor;
    uint32_t timeout_ms; /* 0 is none */
    bool fresh;          /* every input gets a process of its own */
    bool trusts_crashes; /* one that needed the inputs before it counts too */
    bool repeats_deaths; /* under a reset not asked for by name; one that stays unfresh is kept */
    bool has_checked_input_file;
    unsigned run_flags; /* for every run, besides RUN_WANT_TRACE */
    struct progress progress;
};

/* A persistent harness remembers earlier inputs, so unless the user asked for that executor by
 * name, this sets fresh for one. */
bool replay_start(struct replay *replay, const struct target_config *config, uint32_t timeout_ms,
                  bool quiet, struct error *err);

/* The same, for a caller that reads a crash's stderr_tail. */
bool replay_start_with_stderr(struct replay *replay, const struct target_config *config,
                              uint32_t timeout_ms, bool quiet, struct error *err);

/* Also after a failed start. */
void replay_stop(struct replay *replay);

/* True once a batch should be run rather than filled further. */
bool replay_has_enough(const struct batch *batch);

/* Does executor_check_input_file, once. replay_batch calls it first. */
bool replay_check_input_file(struct replay *replay, const struct run *typical, struct error *err);

/* Gives every run of the batch, which must not be empty, a result. */
bool replay_batch(struct replay *replay, struct batch *batch, struct error *err);

/* The result is that of inputs->files[index], and lasts until the call returns. */
typedef bool replay_visitor(void *context, size_t index, const struct run_result *result,
                            struct error *err);

/* Runs the files in order, in batches, and shows progress. */
bool replay_files(struct replay *replay, const struct input_list *inputs, replay_visitor *visit,
                  void *context, struct error *err);

#endif
