/* What becomes of a run: it is counted, it adds to the round's objective values, and it joins the
 * queue if it did something new. Crashes and timeouts go to faults.h first. */
#ifndef MOBFUZZ_CAMPAIGN_EVALUATE_H
#define MOBFUZZ_CAMPAIGN_EVALUATE_H

#include <stdbool.h>
#include <stddef.h>

#include "campaign/campaign.h"

/* A batch, with what the campaign knows of each input. */
struct trials {
    struct batch batch; /* as the target gets them */
    size_t evaluated;
    struct origin origins[BATCH_RUNS];
    struct novelty novelties[BATCH_RUNS];
    struct batch unprocessed; /* as the queue keeps them, if a custom mutator makes that differ */
    bool keeps_unprocessed;
};

/* A run may take a microsecond, so for one that did nothing new this reads no clock, and allocates
 * and hashes nothing. */
void evaluate_next(struct campaign *campaign, struct trials *trials);

/* Saves the crashes that no stage will hear of: those of the batch that ran but came too late to be
 * evaluated, and those of the executor's checks. */
void evaluate_leftovers(struct campaign *campaign, struct trials *trials);

/* Counts a crash, and saves it if it is new. */
void evaluate_crash(struct campaign *campaign, const struct run *run, const struct origin *origin);

/* True if the run ended as those in the queue must. */
bool evaluate_ended_well(const struct campaign *campaign, const struct run_result *result);

/* Gives the entry the trace, values and cost of this run of it. */
void evaluate_measure(struct campaign *campaign, struct entry *entry, const struct run *run);

/* Queues the input at this index, which has been evaluated and has a trace, new or not. */
void evaluate_keep(struct campaign *campaign, const struct trials *trials, size_t index);

#endif
