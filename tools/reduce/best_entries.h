/* Remembers which input holds each record that the fuzzer would keep an input for: the best value
 * of each objective, the best match at each comparison site, and the deepest step of stack in each
 * function. The first input to reach a value holds it. */
#ifndef MOBFUZZ_TOOLS_REDUCE_BEST_ENTRIES_H
#define MOBFUZZ_TOOLS_REDUCE_BEST_ENTRIES_H

#include <stdbool.h>
#include <stddef.h>

#include "base/run.h"

/* All zero is empty. */
struct best_entries {
    struct record *records;
    size_t capacity;
};

void best_entries_offer(struct best_entries *best, size_t input, const struct run_result *result);

/* Sets keep[input] for every best entry, and leaves the rest as it is. */
void best_entries_choose(const struct best_entries *best, bool *keep);

void best_entries_free(struct best_entries *best);

#endif
