/* The paper's evolutionary stage (NIC): NSGA-II over inputs, with the fuzzer's own operators.
 * It breeds a sample of the queue towards the chosen objectives. Running the target, keeping finds
 * and watching the time are the business of the caller's evaluate function.
 *
 *     nic_pick_parents, nic_create, nic_add_parent for each, nic_evolve, nic_front, nic_destroy
 */
#ifndef MOBFUZZ_NIC_H
#define MOBFUZZ_NIC_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/diff_range.h"
#include "base/objective_set.h"
#include "base/rng.h"
#include "config.h"
#include "mutate/mutation.h"

/* Positions are learned as this many equal parts of an input, since inputs differ in length. */
#define NIC_POSITION_PARTS 16

/* How often each operator, and each part of an input, has raised an objective. */
struct nic_counts {
    uint32_t operators[MUTATION_COUNT];
    uint32_t positions[NIC_POSITION_PARTS];
};

/* What lasts from one start of NIC to the next. All zero knows nothing. */
struct nic_learning {
    struct nic_counts by_combination[COMBINATION_LIMIT];
};

bool nic_learning_is_valid(const struct nic_learning *learning);

/* A caller that sets no diff range gets the paper's NIC. */
struct nic_individual {
    const uint8_t *bytes;
    size_t size;
    size_t origin; /* the caller's number for the parent that it descends from */
    struct objective_values values;
    struct diff_range diff; /* if known, most changes are made near it, and children have theirs */
    bool viable;            /* it ran to a normal end, may breed, and values is set */
};

/* Runs one generation of at most NIC_POPULATION_MAX children, and sets values and viable in each
 * that ended normally. Returns false to stop NIC, and may then leave some children unrun. */
typedef bool nic_evaluate(void *context, struct nic_individual *children, size_t count);

/* Draws the first population from a queue: writes distinct indexes below queue_count, in random
 * order, and returns how many. */
size_t nic_pick_parents(size_t queue_count, struct rng *rng, size_t picked[NIC_POPULATION_MAX]);

/* Copies the mutator, whose rng and dictionary must outlast the NIC, as must learning. */
struct nic *nic_create(combination chosen, const struct mutator *mutator,
                       struct nic_learning *learning);
void nic_destroy(struct nic *nic);

/* Changes a child, whose other parent is the mutator's splice source, or else leaves it alone. */
typedef void nic_breeder(void *context, struct input *child, const struct mutator *mutator);

/* Has that make the children instead of crossover and the operators, which would break a format
 * that only it knows. */
void nic_use_breeder(struct nic *nic, nic_breeder *breeder, void *context);

/* Copies the parent, which need not be marked viable. Returns false, without it, if the population
 * has no room for it. */
bool nic_add_parent(struct nic *nic, const struct nic_individual *parent);

/* Breeds that many generations, usually NIC_GENERATIONS, or until evaluate says stop. */
void nic_evolve(struct nic *nic, unsigned generations, nic_evaluate *evaluate, void *context);

/* The inputs worth adding to the queue: a spread of the Pareto front, without any that a first
 * parent is as good as. No two have the same bytes or values, and none is empty or under half the
 * size of its origin. Returns how many. Their bytes last until nic_evolve or nic_destroy. */
size_t nic_front(const struct nic *nic, struct nic_individual front[NIC_FRONT_MAX]);

#endif
