/* Random stacks of operators, and splicing. For each mutant:
 *
 *     input_load(&input, seed, seed_size, &havoc.mutator);
 *     havoc_mutate(&havoc, &input);
 */
#ifndef MOBFUZZ_MUTATE_HAVOC_H
#define MOBFUZZ_MUTATE_HAVOC_H

#include <stdbool.h>
#include <stdint.h>

#include "mutate/mutation.h"

#define HAVOC_TICKETS 256

struct havoc {
    struct mutator mutator;
    uint8_t tickets[HAVOC_TICKETS]; /* rows of the table, each as often as its weight */
    unsigned ticket_count;
    operator_set last_operators; /* those of the last stack */
};

void havoc_init(struct havoc *havoc, const struct mutator *mutator);

/* Applies a stack of operators, and returns how many. Stacks are mostly small, and larger for
 * larger inputs. */
unsigned havoc_mutate(struct havoc *havoc, struct input *input);

/* Replaces the input's tail with the donor's, from a point between their first and last difference,
 * so that the result is neither. Returns false, leaving the input as it was, if there is none. */
bool havoc_splice(const struct mutator *mutator, struct input *input);

#endif
