/* Gives a module's branches their counters.
 *
 * One pass through its code finds the conditional jumps, and each gets two counters by its rank. So
 * they are dense, and the same whatever order runs come in. Data among the code can upset that
 * pass, which then only makes neighbouring branches share their counters. */
#ifndef MOBFUZZ_BINARY_MODE_COUNTERS_H
#define MOBFUZZ_BINARY_MODE_COUNTERS_H

#include "binary_mode/decode.h"
#include "binary_mode/tokens.h"
#include "protocol/instrumentation.h"

struct counters {
    struct chunk chunk;
    uintptr_t start;
    struct rank *ranks;
    uint32_t branch_count;
};

/* Maps the fuzzer's channel. Without one, it ends the process. */
struct translator_report *counters_attach(void);
struct translator_report *counters_report(void);
struct gauges *counters_gauges(void);

/* The pass, which also feeds the tokens unless they are NULL. */
void counters_number(struct counters *counters, uint64_t id, struct span code,
                     struct tokens *tokens);

/* Finds them room in the maps. */
void counters_place(struct counters *counters);

uint8_t *counter_of_branch(const struct counters *counters, uintptr_t branch, bool is_taken);

/* Which instructions these two are asked for shows only in a run, so they go by a hash. */
uint8_t *counter_of_arrival(const struct counters *counters, uintptr_t target);
uint8_t *site_of_comparison(const struct counters *counters, uintptr_t comparison);

/* The same for an instruction wherever its file is loaded. */
uint32_t counters_hash(const struct counters *counters, uintptr_t address);

#endif
