/* A harness's own LLVMFuzzerCustomMutator and LLVMFuzzerCustomCrossOver. They run in a process of
 * the harness that does nothing else, so they add no coverage, and a crash there costs no input.
 * If that process dies or falls silent it is started again, with one warning. */
#ifndef MOBFUZZ_MUTATE_HARNESS_MUTATOR_H
#define MOBFUZZ_MUTATE_HARNESS_MUTATOR_H

#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"
#include "executor/target_config.h"
#include "mutate/mutation.h"
#include "protocol/comparison.h"

struct harness_mutator;

/* The kinds are the bits of protocol/harness_mutator.h, and not 0. The target's strings must
 * outlive the result. The process starts on first use. */
struct harness_mutator *harness_mutator_open(const struct target_config *target, uint32_t kinds);

/* Takes NULL. */
void harness_mutator_close(struct harness_mutator *harness);

/* False if there is only a crossover. */
bool harness_mutator_mutates(const struct harness_mutator *harness);

/* If the harness calls LLVMFuzzerMutate, teach that the tokens, and the comparisons of the entry
 * that is about to be mutated. */
bool harness_mutator_uses_operators(const struct harness_mutator *harness);
void harness_mutator_teach(struct harness_mutator *harness, const struct dictionary *dictionary,
                           struct comparisons comparisons);

/* Asks for so many mutants, of which some may be crossed with the mutator's splice source. Take
 * them until there are no more, which may be sooner. */
void harness_mutator_ask(struct harness_mutator *harness, const struct input *parent,
                         const struct mutator *mutator, unsigned count);
bool harness_mutator_take(struct harness_mutator *harness, struct input *mutant,
                          const struct mutator *mutator);

/* Both, for one mutant in place. */
void harness_mutator_apply(struct harness_mutator *harness, struct input *input,
                           const struct mutator *mutator);

/* Fails once the process has died many times in a row. It is not started again then. */
bool harness_mutator_check(const struct harness_mutator *harness, struct error *err);

#endif
