/* Objectives as the algorithms see them: numbered from 0, nameless, and all to be maximised. */
#ifndef MOBFUZZ_BASE_OBJECTIVE_SET_H
#define MOBFUZZ_BASE_OBJECTIVE_SET_H

#include <stdbool.h>
#include <stdint.h>

#include "protocol/counters.h"

#define OBJECTIVE_MAX 12

/* A set of objectives: bit i stands for objective i. Always below COMBINATION_LIMIT. */
typedef uint32_t combination;
#define COMBINATION_LIMIT (1u << OBJECTIVE_MAX)

/* One finite value per objective, each in its own unit. */
struct objective_values {
    double value[OBJECTIVE_MAX];
};

/* More aims than this share a group with their neighbours. */
#define AIM_GROUPS  32u
#define AIM_REACHED 255u

/* How near a run came to each group: AIM_REACHED less its distance, or 0 if it has no way there. */
struct aim_nearness {
    uint8_t of_group[AIM_GROUPS];
};

static inline combination combination_of(unsigned objective)
{
    return 1u << objective;
}

static inline bool combination_has(combination set, unsigned objective)
{
    return (set >> objective) & 1u;
}

static inline unsigned combination_size(combination set)
{
    return (unsigned)__builtin_popcount(set);
}

#endif
