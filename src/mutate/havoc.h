/* Random stacks of operators, splicing, and repeating what nests. For each mutant:
 *
 *     input_load(&input, seed, seed_size, &havoc.mutator);
 *     havoc_mutate(&havoc, &input, seed_diff);
 */
#ifndef MOBFUZZ_MUTATE_HAVOC_H
#define MOBFUZZ_MUTATE_HAVOC_H

#include <stdbool.h>
#include <stdint.h>

#include "mutate/byte_map.h"
#include "mutate/mutation.h"

#define HAVOC_TICKETS 256

struct havoc {
    struct mutator mutator;
    uint8_t tickets[HAVOC_TICKETS]; /* rows of the table, each as often as its weight */
    unsigned ticket_count;
    operator_set last_operators; /* those of the last stack */
};

void havoc_init(struct havoc *havoc, const struct mutator *mutator);

/* A position from 0 to the input's size, more often the nearer it is to an end of the diff range.
 */
size_t havoc_draw_near_diff(struct rng *rng, struct diff_range diff, size_t input_size);

/* Applies a stack of operators, and returns how many. Stacks are mostly small, and larger for
 * larger inputs. Most begin near the diff range. */
unsigned havoc_mutate(struct havoc *havoc, struct input *input, struct diff_range diff);

/* The same with a small stack, all of it at positions that are drawn from the map. An operator that
 * is drawn is used with its chance, from 0 to 1. */
unsigned havoc_mutate_by_map(struct havoc *havoc, struct input *input, const struct byte_map *map,
                             const double chances[MUTATION_COUNT]);

/* Replaces the input's tail with the splice source's, from a point between their first and last
 * difference, so that the result is neither. Returns false, leaving the input as it was, if there
 * is none. */
bool havoc_splice(const struct mutator *mutator, struct input *input);

/* Takes a block from around the splice source's diff range, and inserts it or writes it at the
 * input's. Returns false, leaving the input as it was, if there is no splice source or no room. */
bool havoc_splice_diff(const struct mutator *mutator, struct input *input, struct diff_range diff);

/* Applies one nesting operator, mostly where the input already repeats itself. Returns false,
 * leaving the input as it was, if the operator declines. */
bool havoc_repeat_nesting(struct havoc *havoc, struct input *input, struct diff_range diff);

#endif
