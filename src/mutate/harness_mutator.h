/* A harness's own LLVMFuzzerCustomMutator and LLVMFuzzerCustomCrossOver. They run in a process of
 * the harness that does nothing else, so they add no coverage, and a crash there costs no input.
 * When they call LLVMFuzzerMutate, our operators answer. */
#ifndef MOBFUZZ_MUTATE_HARNESS_MUTATOR_H
#define MOBFUZZ_MUTATE_HARNESS_MUTATOR_H

#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"
#include "executor/target_config.h"
#include "mutate/havoc.h"
#include "protocol/comparison.h"

struct harness_mutator;

/* The kinds are the bits of protocol/harness_mutator.h, and not 0. The target's strings, and
 * havoc's rng and dictionary, must outlive the result. The process starts on first use. */
struct harness_mutator *harness_mutator_open(const struct target_config *target, uint32_t kinds,
                                             const struct havoc *havoc);

/* Takes NULL. */
void harness_mutator_close(struct harness_mutator *harness);

/* False if there is only a crossover. */
bool harness_mutator_mutates(const struct harness_mutator *harness);

/* Copies the comparisons of the entry that is about to be mutated. LLVMFuzzerMutate looks for their
 * operands in the data that it is given, where they may be unpacked as the program will see them.
 */
void harness_mutator_aim(struct harness_mutator *harness, struct comparisons comparisons);

/* Mutates the input, or crosses it with the mutator's splice source. False if there is nothing to
 * run. A process that dies or falls silent is started again, with one warning. */
bool harness_mutator_apply(struct harness_mutator *harness, struct input *input,
                           const struct mutator *mutator);

/* Fails once the mutator has died many times in a row. It is not called again then. */
bool harness_mutator_check(const struct harness_mutator *harness, struct error *err);

#endif
