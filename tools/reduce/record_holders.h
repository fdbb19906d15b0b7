/* Remembers which input holds each record that the fuzzer would keep an input for: the best value
 * of each objective, the best match at each comparison site, and the deepest step of stack in each
 * function. The first input to reach a value holds it. */
#ifndef MOBFUZZ_TOOLS_REDUCE_RECORD_HOLDERS_H
#define MOBFUZZ_TOOLS_REDUCE_RECORD_HOLDERS_H

#include <stdbool.h>
#include <stddef.h>

#include "base/run.h"

/* All zero is empty. */
struct record_holders {
    struct record *records;
    size_t capacity;
};

void record_holders_offer(struct record_holders *holders, size_t input,
                          const struct run_result *result);

/* Sets keep[input] for every holder, and leaves the rest as it is. */
void record_holders_choose(const struct record_holders *holders, bool *keep);

void record_holders_free(struct record_holders *holders);

#endif
