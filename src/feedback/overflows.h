/* Keeps a recursion that has overflowed the stack from taking over the campaign. Its crashes all
 * have different traces, and each costs as much time as thousands of other runs. */
#ifndef MOBFUZZ_FEEDBACK_OVERFLOWS_H
#define MOBFUZZ_FEEDBACK_OVERFLOWS_H

#include <stdbool.h>
#include <stdint.h>

#include "base/hash_set.h"
#include "base/run.h"
#include "config.h"
#include "corpus/entry.h"

/* From this depth on, touching the stack's pages is itself enough to explain a slow run. */
#define DEEP_STACK_BYTES (256u << 10)

struct overflows {
    uint64_t full_stack_bytes;       /* a crash this deep is an overflow */
    uint64_t shallowest_stack_bytes; /* of any entry */
    struct hash_set saved;           /* a function's first, second, ... overflow */
    uint64_t deep_ns;                /* spent on deep runs since the first overflow */
};

struct overflows overflows_start(void);
void overflows_free(struct overflows *overflows);

bool overflows_is_one(const struct overflows *overflows, const struct run_result *result);

/* Overflows are told apart by their deepest function, and a few are enough for each. */
bool overflows_wants(const struct overflows *overflows, const struct run_result *result);
void overflows_remember(struct overflows *overflows, const struct run_result *result);

static inline bool overflows_is_deep(const struct overflows *overflows, double stack_bytes)
{
    return overflows->saved.count > 0 &&
           stack_bytes > (double)overflows->shallowest_stack_bytes + DEEP_STACK_BYTES;
}

/* False for a deep entry while deep runs have had more than their share of the time. */
bool overflows_allow_visit(const struct overflows *overflows, const struct entry *entry,
                           uint64_t now_ns);

#endif
