/* Gives a module's conditional jumps two counters each, which are the same whatever order runs
 * come in. */
#ifndef MOBFUZZ_BINARY_MODE_COUNTERS_H
#define MOBFUZZ_BINARY_MODE_COUNTERS_H

#include "binary_mode/decode.h"
#include "binary_mode/tokens.h"
#include "protocol/instrumentation.h"

struct counters {
    struct chunk chunk;
    struct span code;
    struct rank *ranks; /* may be NULL */
    uint32_t branch_count;
};

/* Maps the fuzzer's channel. Without one, it ends the process. */
struct translator_report *counters_attach(void);
struct translator_report *counters_report(void);
struct gauges *counters_gauges(void);

/* A branch goes by a hash of its place, so some share their counters. */
void counters_init(struct counters *counters, uint64_t id, struct span code);

/* Makes a branch go by its rank instead. That takes a pass through the code, too slow for a run,
 * which also feeds the tokens. Data among the code can upset the pass, which then only makes
 * neighbours share their counters. */
void counters_rank(struct counters *counters, struct tokens *tokens);

/* Finds them room in the maps. */
void counters_place(struct counters *counters);

uint8_t *counter_of_branch(const struct counters *counters, uintptr_t branch, bool is_taken);

/* Which instructions these two are asked for shows only in a run, so they go by a hash. */
uint8_t *counter_of_arrival(const struct counters *counters, uintptr_t target);
uint8_t *site_of_comparison(const struct counters *counters, uintptr_t comparison);

/* The same for an instruction wherever its file is loaded. */
uint32_t counters_hash(const struct counters *counters, uintptr_t address);

#endif
