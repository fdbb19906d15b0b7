/* Runs batches of inputs through the target. Every stage and every tool goes through here.
 *
 * The executor picks the fastest back end that suits the target, restarts a server that dies, and
 * keeps checking reset against fork. If reset gives other traces, or is slower, it moves to fork
 * and logs why. Runs made for these checks appear in no batch, but see executor_deaths. */
#ifndef MOBFUZZ_EXECUTOR_EXECUTOR_H
#define MOBFUZZ_EXECUTOR_EXECUTOR_H

#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"
#include "base/folder.h"
#include "executor/batch.h"
#include "executor/target_config.h"
#include "protocol/seen.h"

struct executor;

/* Checks the program and starts it. If it is missing, uninstrumented or dies at start, returns
 * NULL with the cause, the end of its stderr and the remedy. */
struct executor *executor_start(const struct target_config *config, struct error *err);

/* Ends the target with its descendants, and removes the input file. Takes NULL. */
void executor_stop(struct executor *executor);

const struct executor_status *executor_status(const struct executor *executor);

/* What the executor tests runs against to decide which traces to return. It starts zeroed, lasts
 * until executor_stop, and may be written between calls of the functions below. */
struct seen *executor_seen(struct executor *executor);

/* The objectives that the program declares. Under exec they are known only after the first batch.
 * The names come from the target, and need not even end in a NUL. */
struct objective_names executor_declared_objectives(const struct executor *executor);

/* Says which of them the counters from COUNTER_FIRST_OWN on are to follow. */
void executor_pursue(struct executor *executor, const struct objective_names *names);

/* The programs and libraries with our runtime that the target has loaded so far, each once, to be
 * freed; and where their counters are, which the target can overwrite. */
struct name_list executor_loaded_files(const struct executor *executor);
const struct chunk_table *executor_chunks(const struct executor *executor);

/* The runs that have died during checks, the executor's own or a batch with is_check. They may
 * never die again, so deal with them after each batch, and then clear this one. */
struct batch *executor_deaths(struct executor *executor);

/* Ends the target's processes, so that the next run is the first of a new one. */
void executor_restart(struct executor *executor);

/* Runs inputs from batch->done on, and advances it. Returns when all have run or after about a
 * tenth of a second, so that the caller can redraw and keep time. It finishes at least one run,
 * unless stop_requested(). False means that the target can no longer be run at all. */
bool executor_run_some(struct executor *executor, struct batch *batch, struct error *err);

/* Runs the whole batch, or as much as it can before stop_requested(). */
bool executor_run(struct executor *executor, struct batch *batch, struct error *err);

/* Runs a typical input from memory and from a real file in fallback_folder. If the target does
 * less with the first, uses the second from now on and logs why. It is also the last input that can
 * show a need for the threads of a slow set-up. Call it once, before relying on traces. */
bool executor_check_input_file(struct executor *executor, const uint8_t *input, size_t size,
                               uint32_t timeout_ms, struct error *err);

/* Runs the input in a new process and appends the end of its stderr, if any, to the cause in err:
 * for explaining why no seed is usable. */
void executor_add_stderr(struct executor *executor, const uint8_t *input, size_t size,
                         struct error *err);

#endif
