/* The scale on which a site says how near a run came to a fault there. A site that was not reached
 * has 0, and any other from 1 to HEADROOM_TOP, which bounds the records that it can set. */
#ifndef MOBFUZZ_PROTOCOL_HEADROOM_H
#define MOBFUZZ_PROTOCOL_HEADROOM_H

#include <stdint.h>

#define HEADROOM_TOP 60u

/* A heap block, or an array whose address has been handed on. A run knows this many at a time. */
#define KNOWN_OBJECTS_MAX 4096u
struct known_object {
    uint64_t start;
    uint64_t size;
};

static inline unsigned significant_bits(uint64_t value)
{
    return value ? 64u - (unsigned)__builtin_clzll(value) : 0;
}

/* Four steps for each halving under 2^13, and few above, where clearing a byte is progress enough.
 */
static inline uint8_t divisor_score(uint64_t magnitude)
{
    unsigned bits = significant_bits(magnitude);
    unsigned steps_left = bits <= 3    ? (unsigned)magnitude
                          : bits <= 13 ? 4 * (bits - 3) + (unsigned)(magnitude >> (bits - 3))
                          : bits <= 32 ? 48 + (bits - 14) / 2
                                       : 58 + (bits > 48);
    return (uint8_t)(HEADROOM_TOP - steps_left);
}

/* Two steps for each doubling up to 2^16, one up to 2^32, and then one for three. */
static inline uint8_t allocation_score(uint64_t bytes)
{
    unsigned bits = significant_bits(bytes);
    unsigned steps = bits <= 1    ? bits
                     : bits <= 16 ? 2 * (bits - 2) + (unsigned)(bytes >> (bits - 2))
                     : bits <= 32 ? 15 + bits
                                  : 48 + (bits - 31) / 3;
    return (uint8_t)(1 + steps);
}

/* For an amount that may reach the limit and not pass it. Three scales are added, so that there are
 * steps all the way: the amount's doublings, its share of the limit, and the halvings of the rest.
 */
static inline uint8_t fill_score(uint64_t amount, uint64_t limit)
{
    enum { DOUBLINGS = 16, SHARES = 24, HALVINGS = 19, SINGLE_HALVINGS = 12 };
    if (amount >= limit)
        return HEADROOM_TOP;
    unsigned limit_bits = significant_bits(limit);
    unsigned doublings = DOUBLINGS * significant_bits(amount) / limit_bits;

    unsigned excess_bits = limit_bits > 24 ? limit_bits - 24 : 0;
    unsigned shares = SHARES * (uint32_t)(amount >> excess_bits) / (uint32_t)(limit >> excess_bits);

    unsigned rest = significant_bits(limit - amount);
    if (rest > SINGLE_HALVINGS)
        rest = SINGLE_HALVINGS + (rest - SINGLE_HALVINGS + 1) / 3;
    return (uint8_t)(1 + doublings + shares + (rest < HALVINGS ? HALVINGS - rest : 0));
}

#endif
