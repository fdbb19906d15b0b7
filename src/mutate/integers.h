/* Integers inside inputs: reading and writing them, and the values at which programs go wrong. */
#ifndef MOBFUZZ_MUTATE_INTEGERS_H
#define MOBFUZZ_MUTATE_INTEGERS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* The first boundary_count(width) of these suit an integer of that many bytes: 1, 2, 4 or 8. They
 * stay distinct when cut to that width. */
extern const int64_t boundary_values[];
size_t boundary_count(size_t width);

/* Width is from 1 to 8 bytes. The host is little-endian. */
static inline uint64_t integer_read(const uint8_t *bytes, size_t width, bool big_endian)
{
    uint64_t value = 0;
    memcpy(&value, bytes, width);
    return big_endian ? __builtin_bswap64(value) >> (64 - 8 * width) : value;
}

static inline void integer_write(uint8_t *bytes, size_t width, bool big_endian, uint64_t value)
{
    uint64_t ordered = big_endian ? __builtin_bswap64(value << (64 - 8 * width)) : value;
    memcpy(bytes, &ordered, width);
}

#endif
