/* What one run of the target gives back. Executors produce it; feedback evaluates it. */
#ifndef MOBFUZZ_BASE_RUN_H
#define MOBFUZZ_BASE_RUN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/objective_set.h"
#include "protocol/comparison.h"

enum outcome { OUTCOME_OK, OUTCOME_CRASH, OUTCOME_TIMEOUT };

/* The non-zero cells of a map, by ascending index. A cell packs a 24-bit index above an 8-bit
 * value. For an edge the value is the bit of its hit-count bucket: 1, 2, 3, 4-7, 8-15, 16-31,
 * 32-127 and 128 or more hits give 1, 2, 4, ... 128. For a comparison site it is as in
 * protocol/instrumentation.h. */
struct trace {
    const uint32_t *cells;
    uint32_t count;
};

static inline uint32_t cell_index(uint32_t cell)
{
    return cell >> 8;
}

static inline uint8_t cell_value(uint32_t cell)
{
    return (uint8_t)cell;
}

uint64_t trace_hash(struct trace trace);
bool trace_equal(struct trace a, struct trace b);

struct run_result {
    enum outcome outcome;
    int signal;         /* that ended a crash; 0 if its exit code made it one */
    int exit_code;      /* if the target exited */
    bool fresh;         /* the process had run no other input, so a crash needs no confirming */
    bool out_of_memory; /* the crash is our kill at the resident limit */
    bool lost_server;   /* the crash is that it killed the fork server or spoilt the channel */
    uint64_t duration_ns;
    uint64_t counters[COUNTER_COUNT];
    uint32_t deepest_function;
    uint64_t nearness; /* to the aims; the campaign works it out from the edges */

    /* Traces come back if they were asked for, if the run may be new, and after a crash or a
     * timeout. A run without them is certainly not new. */
    bool has_trace;
    struct trace edges;
    struct trace sites;
    struct trace headroom; /* scores of protocol/headroom.h; empty unless the batch measures them */

    /* After a crash, the end of what its process wrote to stderr, where sanitizers report too. */
    struct output_tail {
        const char *bytes;
        size_t size;
    } stderr_tail;

    /* Empty unless they were asked for and the target has our runtime. */
    struct comparisons comparisons;
};

#endif
