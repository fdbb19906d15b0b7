/* Which comparisons are still worth solving. A goal is a site and an operand that is wanted there.
 * It closes when a log shows it met, and is wanted less with each attempt. All zero is a fresh
 * start. */
#ifndef MOBFUZZ_MUTATE_GOALS_H
#define MOBFUZZ_MUTATE_GOALS_H

#include <stdbool.h>
#include <stdint.h>

#include "base/hash_set.h"
#include "protocol/comparison.h"

struct goals {
    struct hash_set met;
    struct hash_set tried;
    uint8_t *attempts; /* GOAL_SLOTS of them, once there has been one */
};

/* Hashes that stand for the wish to turn one operand of a comparison into the other. */
struct attempt_key {
    uint64_t goal;
    uint64_t approach; /* the goal, and whether the attempt is a guess */
    uint64_t operands; /* the approach, and the operand that the run had instead */
};

/* Wanted is the pair's left or right. Guesses are counted apart, since a failed one says little
 * about a thorough attempt. */
struct attempt_key attempt_key_of(const struct operand_pair *pair, const struct operand *wanted,
                                  bool is_guess);

/* Closes the goals of those comparisons whose operands were equal. */
void goals_note_met(struct goals *goals, struct comparisons log);

bool goals_want(const struct goals *goals, struct attempt_key key);

/* Says that goals_want will soon be asked, which otherwise spends most of its time on memory. */
void goals_prefetch(const struct goals *goals, struct attempt_key key);

/* These operands are not wanted again. Only an attempt that cost runs counts against the goal. */
void goals_note_tried(struct goals *goals, struct attempt_key key, bool cost_runs);

void goals_free(struct goals *goals);

#endif
