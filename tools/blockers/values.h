/* The operands that runs have logged at one blocker. */
#ifndef MOBFUZZ_TOOLS_BLOCKERS_VALUES_H
#define MOBFUZZ_TOOLS_BLOCKERS_VALUES_H

#include "graph/graph.h"

#define NEAREST_VALUES 3u

/* The least and the greatest hash of a run's operands. Unlike a hash of all, it is the same however
 * often the run repeats them. All zero if there were none. */
struct fingerprint {
    uint64_t least;
    uint64_t greatest;
};

/* All zero is none. */
struct values {
    struct near_value {
        struct operand_pair pair;
        double distance; /* from what the way needs */
    } nearest[NEAREST_VALUES];
    size_t count;

    size_t runs;
    bool differ; /* between runs */
    struct fingerprint first;
    struct fingerprint current;
};

/* True for the further cases of a switch, which say nothing new. */
bool values_repeat(const struct operand_pair *before, const struct operand_pair *pair);

/* Ignores the pairs of other sites. */
void values_add(struct values *values, const struct way *way, const struct operand_pair *pair);
struct fingerprint values_end_run(struct values *values);

static inline bool fingerprints_differ(struct fingerprint a, struct fingerprint b)
{
    return a.least != b.least || a.greatest != b.greatest;
}

uint64_t operand_number(const struct operand *operand);
double operand_real(const struct operand *operand);

/* These take a way of RELATION_WITHIN. */
uint64_t way_mask(const struct way *way);
bool way_accepts(const struct way *way, uint64_t value);

#endif
