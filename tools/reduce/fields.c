#include "tools/reduce/fields.h"

#include <stdbool.h>

/* A stretch that fails in one way wherever it is changed is too long for a field from here on. */
#define ANALYZE_BLOCK_MIN_BYTES 32u

uint8_t probe_value(uint8_t byte, unsigned probe)
{
    const int values[PROBES_PER_BYTE] = { byte ^ 0xff, byte ^ 0x01, byte - 0x10, byte + 0x10 };
    return (uint8_t)values[probe];
}

struct byte_effect byte_effect_of(uint64_t original, const uint64_t probed[PROBES_PER_BYTE])
{
    unsigned unchanged = 0;
    unsigned like_first = 0;
    for (unsigned i = 0; i < PROBES_PER_BYTE; i++) {
        unchanged += probed[i] == original;
        like_first += probed[i] == probed[0];
    }
    if (unchanged == PROBES_PER_BYTE)
        return (struct byte_effect){ .kind = FIELD_NO_EFFECT };
    if (unchanged > 0)
        return (struct byte_effect){ .kind = FIELD_MINOR };
    if (like_first < PROBES_PER_BYTE)
        return (struct byte_effect){ .kind = FIELD_VARIED };
    return (struct byte_effect){ .kind = FIELD_FIXED, .behaviour = probed[0] };
}

static bool could_be_length(const uint8_t *bytes, size_t width, size_t input_size)
{
    uint64_t little = 0;
    uint64_t big = 0;
    for (size_t i = 0; i < width; i++) {
        little |= (uint64_t)bytes[i] << 8 * i;
        big = big << 8 | bytes[i];
    }
    return little > 0 && (little <= input_size || big <= input_size);
}

struct field field_at(const uint8_t *input, const struct byte_effect *effects, size_t size,
                      size_t offset)
{
    struct byte_effect first = effects[offset];
    size_t end = offset + 1;
    while (end < size && effects[end].kind == first.kind &&
           effects[end].behaviour == first.behaviour)
        end++;

    struct field field = { .kind = first.kind, .size = end - offset };
    if (field.kind != FIELD_FIXED)
        return field;
    if (field.size == 2 || field.size == 4 || field.size == 8)
        field.kind =
            could_be_length(input + offset, field.size, size) ? FIELD_LENGTH : FIELD_CHECKSUM;
    else if (field.size >= ANALYZE_BLOCK_MIN_BYTES)
        field.kind = FIELD_CHECKSUMMED;
    return field;
}
