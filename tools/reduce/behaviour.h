/* Sums up a run in one number, so that afl-tmin and afl-analyze can ask whether a changed input
 * still behaves like the original. The number covers the outcome and the edges, without those that
 * the user masked or that vary from run to run by themselves. */
#ifndef MOBFUZZ_TOOLS_REDUCE_BEHAVIOUR_H
#define MOBFUZZ_TOOLS_REDUCE_BEHAVIOUR_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/error.h"
#include "base/run.h"
#include "tools/running/replay.h"

/* All zero ignores nothing. */
struct behaviour_filter {
    bool ignore_counts;
    uint8_t *ignored; /* per edge, the buckets to leave out; the owner frees it */
    size_t ignored_size;
};

uint64_t behaviour_of(const struct behaviour_filter *filter, const struct run_result *result);

struct reference {
    enum outcome outcome;
    int exit_code;
    bool has_edges;
    uint64_t behaviour;
};

/* Runs the original input a few times, and adds the edges that vary to the filter, with a warning.
 * Fails if the input times out. */
bool behaviour_learn(struct behaviour_filter *filter, struct replay *replay, const uint8_t *input,
                     size_t size, struct reference *reference, struct error *err);

#endif
