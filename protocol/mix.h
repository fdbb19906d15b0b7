/* A step of the hashes that a target makes of its own addresses and names. */
#ifndef MOBFUZZ_PROTOCOL_MIX_H
#define MOBFUZZ_PROTOCOL_MIX_H

#include <stdint.h>

static inline uint64_t mix(uint64_t value)
{
    value *= 0x9e3779b97f4a7c15u;
    return value ^ value >> 32;
}

#endif
