/* Solves comparisons: logs an entry's operands, and tries the replacements of mutate/replacement.h.
 * A guess tries the likeliest places only. A thorough attempt colours the entry if that is needed
 * to tell where an operand came from. An entry gets each at most once. The logs also fill the
 * automatic dictionary. */
#ifndef MOBFUZZ_STAGES_INPUT_TO_STATE_H
#define MOBFUZZ_STAGES_INPUT_TO_STATE_H

#include "campaign/runner.h"
#include "mutate/goals.h"

/* What the stage remembers between entries. All zero is a fresh start. */
struct solver {
    struct goals goals;
    uint64_t thorough_ns;
    struct hash_set known_tokens;

    size_t *waiting; /* places in the queue, oldest first */
    size_t waiting_count;
    size_t waiting_capacity;
    size_t entries_seen;
};

/* Takes this entry and then those that brought new edges, as far as the stage's share of the time
 * allows. Does nothing for a target without our runtime, and under AFL_CUSTOM_MUTATOR_ONLY. */
void stage_compare(struct runner *runner, struct solver *solver, struct entry *entry);

void solver_free(struct solver *solver);

#endif
