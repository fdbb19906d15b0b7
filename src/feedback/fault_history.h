/* AFL's test of whether a crash, or a hang, differs from those before it: it hits an edge that
 * none of them hit, or misses one that all of them hit. Hit counts and signals play no part. */
#ifndef MOBFUZZ_FEEDBACK_FAULT_HISTORY_H
#define MOBFUZZ_FEEDBACK_FAULT_HISTORY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/run.h"

/* All zero is an empty history, to which any trace is new. */
struct fault_history {
    uint8_t *hit_by; /* per edge: none, some or all */
    size_t capacity;
    uint32_t hit_by_all; /* the number of such edges */
    bool has_any;
};

bool fault_history_is_new(const struct fault_history *history, struct trace edges);
void fault_history_add(struct fault_history *history, struct trace edges);
void fault_history_free(struct fault_history *history);

#endif
