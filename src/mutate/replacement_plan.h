/* Turns the logs of an entry into the replacements that are worth a run. Runs nothing itself. */
#ifndef MOBFUZZ_MUTATE_REPLACEMENT_PLAN_H
#define MOBFUZZ_MUTATE_REPLACEMENT_PLAN_H

#include <stdbool.h>
#include <stddef.h>

#include "mutate/goals.h"
#include "mutate/replacement.h"

/* An input and a copy of the comparisons that it led to. */
struct logged_input {
    struct input input;
    struct diff_range diff;
    struct operand_pair *pairs;
    uint32_t count;
};

struct candidate {
    struct replacement replacement;
    struct attempt_key key;
    unsigned evidence;
    size_t order; /* in which they were made */
};

/* All zero is an empty plan. */
struct plan {
    struct candidate *candidates; /* likeliest first */
    size_t count;
    size_t capacity;
};

/* Plans from the original alone, with only the likeliest places of each operand. This function and
 * the next two note as tried the operands that are not in the input. */
void plan_guesses(struct plan *plan, const struct logged_input *original, struct goals *goals,
                  struct rng *rng);

/* The same with all places. Gives up, and returns false, as soon as it is clear that there are too
 * many possibilities. */
bool plan_uncolorized(struct plan *plan, const struct logged_input *original, struct goals *goals,
                      struct rng *rng);

/* Reorders the colorized input's pairs. */
void plan_colorized(struct plan *plan, const struct logged_input *original,
                    struct logged_input *colorized, struct goals *goals, struct rng *rng);

void plan_free(struct plan *plan);

#endif
