/* What a campaign has seen so far. The fuzzer writes it; the target maps it read-only and tests
 * each run against it, so that only runs that may be new send their trace back. All zero means
 * that nothing has been seen. */
#ifndef MOBFUZZ_PROTOCOL_SEEN_H
#define MOBFUZZ_PROTOCOL_SEEN_H

#include <stdbool.h>
#include <stdint.h>

#include "protocol/counters.h"

#define MAP_MAX_EDGES (1u << 23)
#define MAP_MAX_SITES (1u << 21)
#define STACK_SLOTS   (1u << 16)

/* The size of AFL's map, and of fuzz_bitmap. */
#define AFL_MAP_BYTES (1u << 16)

struct seen {
    /* Per edge, the hit-count buckets reached, one bit each. A run with another bit may be new. */
    uint8_t edges[MAP_MAX_EDGES];

    /* Per comparison site, the best value. With watch_sites, a greater one may be new. */
    uint8_t sites[MAP_MAX_SITES];

    /* Per headroom site, the best score. A greater one may be new. */
    uint8_t headroom[MAP_MAX_SITES];

    /* Per stack_slot, the best stack_step. With watch_stack, a greater one may be new. */
    uint8_t stack_steps[STACK_SLOTS];

    /* Per counter, the least value that may be new; 0 if none is. */
    uint64_t thresholds[COUNTER_COUNT];

    bool watch_sites;
    bool watch_stack;
};

static inline bool reaches_a_threshold(const struct seen *seen,
                                       const uint64_t counters[COUNTER_COUNT])
{
    bool reaches = false;
    for (unsigned i = 0; i < COUNTER_COUNT; i++)
        reaches |= seen->thresholds[i] && counters[i] >= seen->thresholds[i];
    return reaches;
}

static inline uint32_t stack_slot(uint32_t function)
{
    return function % STACK_SLOTS;
}

/* Depth on a scale of 8 steps per doubling, which bounds the records that one function can set.
 * Everything under 1 KiB is step 0: no program is in danger there. */
static inline uint8_t stack_step(uint64_t stack_bytes)
{
    if (stack_bytes < 1024)
        return 0;
    unsigned top_bit = 63u - (unsigned)__builtin_clzll(stack_bytes);
    unsigned step = 1 + 8 * (top_bit - 10) + (unsigned)(stack_bytes >> (top_bit - 3) & 7);
    return step < UINT8_MAX ? (uint8_t)step : UINT8_MAX;
}

#endif
