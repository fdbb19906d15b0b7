/* Seeded random numbers. The generator is a counter put through a multiply-and-fold mixer: one
 * word of state, and fast enough to inline into every mutation. Not for secrets. */
#ifndef MOBFUZZ_BASE_RNG_H
#define MOBFUZZ_BASE_RNG_H

#include <stdbool.h>
#include <stdint.h>

struct rng {
    uint64_t state;
};

static inline struct rng rng_from_seed(uint64_t seed)
{
    return (struct rng){ .state = seed };
}

static inline uint64_t rng_next(struct rng *rng)
{
    rng->state += 0xa0761d6478bd642fu;
    __uint128_t product = (__uint128_t)rng->state * (rng->state ^ 0xe7037ed1a0b428dbu);
    return (uint64_t)(product >> 64) ^ (uint64_t)product;
}

/* In [0, limit), or 0 if limit is 0. */
static inline uint64_t rng_below(struct rng *rng, uint64_t limit)
{
    return (uint64_t)((__uint128_t)rng_next(rng) * limit >> 64);
}

/* In [0, 1). */
static inline double rng_unit(struct rng *rng)
{
    return (double)(rng_next(rng) >> 11) * 0x1p-53;
}

static inline bool rng_chance(struct rng *rng, unsigned percent)
{
    return rng_below(rng, 100) < percent;
}

#endif
