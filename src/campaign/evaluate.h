/* What becomes of a run: it is counted, it adds to the round's objective values, and it joins the
 * queue if it did something new. Crashes and timeouts go to faults.h first. */
#ifndef MOBFUZZ_CAMPAIGN_EVALUATE_H
#define MOBFUZZ_CAMPAIGN_EVALUATE_H

#include <stdbool.h>
#include <stddef.h>

#include "campaign/runner.h"

/* The runner calls this for each run of its batch. A run may take a microsecond, so for one that
 * did nothing new this reads no clock, and allocates and hashes nothing. */
void judge_run(struct runner *runner, size_t index);

/* Saves the crashes that no stage will hear of: those of the batch that ran but came too late to be
 * judged, and those of the executor's checks. */
void judge_leftovers(struct runner *runner);

/* Counts a crash, and saves it if it is new. */
void judge_crash(struct runner *runner, const struct run *run, const struct origin *origin);

/* True if the run ended as those in the queue must. */
bool judge_wants_outcome(const struct runner *runner, const struct run_result *result);

/* Gives the entry the trace, values and cost of this run of it. */
void judge_measure(struct runner *runner, struct entry *entry, const struct run *run);

/* Queues the batch's input at this index, which has been judged and has a trace, new or not. */
void judge_keep(struct runner *runner, size_t index);

#endif
