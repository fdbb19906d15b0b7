/* Input-to-state replacement (Aschermann et al., "REDQUEEN", NDSS 2019). A program often compares
 * bytes of its input almost as they are. So find the operand in the input, and write the other one
 * in its place. Nothing here allocates or runs the target. */
#ifndef MOBFUZZ_MUTATE_REPLACEMENT_H
#define MOBFUZZ_MUTATE_REPLACEMENT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/diff_range.h"
#include "base/rng.h"
#include "config.h"
#include "mutate/mutation.h"
#include "protocol/comparison.h"

/* The most places tried for one operand, in a thorough attempt and in a guess. A value that is in
 * more is probably in none. */
#define OPERAND_MAX_PLACES 8u
#define GUESS_MAX_PLACES   3u

/* An input, and the operand that a comparison had when it ran. */
struct sighting {
    const uint8_t *input;
    const struct operand *operand;
};

/* The colorized input is as long as the original and takes the same path, but with other bytes
 * wherever the path allows. A place must explain both operands, which rules out most chance
 * matches. Without a colorized input, give the original twice. */
struct operand_search {
    enum comparison_kind kind;
    size_t input_size;
    struct sighting original;
    struct sighting colorized;
    struct diff_range diff; /* a place near it is likelier */
    size_t max_places;      /* from 1 to OPERAND_MAX_PLACES */
};

enum encoding {
    ENCODING_LITTLE_ENDIAN,
    ENCODING_BIG_ENDIAN,
    ENCODING_DECIMAL,
    ENCODING_HEX,
    ENCODING_UPPER_HEX,
    ENCODING_MEMORY,
    ENCODING_TEXT,
    ENCODING_FLOAT_LITTLE_ENDIAN, /* a float or a double, by the size of the place */
    ENCODING_FLOAT_BIG_ENDIAN,
    ENCODING_FLOAT_TEXT, /* decimal, and rounded to a float by the program */
    ENCODING_DOUBLE_TEXT,
};

/* Where and how the input may hold an operand. */
struct place {
    size_t at;
    size_t size;
    enum encoding encoding;
    int excess;        /* of the input's number over the operand: -1, 0 or 1 */
    unsigned evidence; /* the higher, the less likely that this is chance */
};

struct places {
    struct place items[OPERAND_MAX_PLACES];
    size_t count;
    size_t found; /* also those for which there was no room */
};

/* Keeps the places with the most evidence, and chooses among equals by chance. */
struct places places_find(const struct operand_search *search, struct rng *rng);

/* Takes `removed` bytes out of the input at a position, and puts these in. */
struct replacement {
    size_t at;
    size_t removed;
    size_t size;
    uint8_t bytes[OPERAND_MAX_BYTES + 1];
};

#define REPLACEMENTS_PER_PLACE 4

/* The ways to make the operand at this place the wanted one. Returns how many there are: none if
 * it does not fit. Each lies within an input of this size, though it may lengthen it. */
size_t replacements_for(const struct place *place, const struct operand *wanted, size_t input_size,
                        struct replacement out[REPLACEMENTS_PER_PLACE]);

/* Cuts off the bytes at either end that change nothing, so that equal results compare equal. False
 * if nothing is left. */
bool replacement_reduce(struct replacement *replacement, const uint8_t *input);

/* Writes the changed original to mutant. False if that would break the mutator's size limits. */
bool replacement_apply(const struct replacement *replacement, const struct input *original,
                       struct input *mutant, const struct mutator *mutator);

/* For integer operands, which are `width` bytes wide. */
static inline uint64_t low_bytes(uint64_t value, size_t width)
{
    return value & UINT64_MAX >> (64 - 8 * width);
}

static inline uint64_t sign_extended(uint64_t value, size_t width)
{
    uint64_t sign = UINT64_C(1) << (8 * width - 1);
    return (low_bytes(value, width) ^ sign) - sign;
}

/* True if a program could get the value by widening a signed or unsigned field of this size. */
static inline bool fits_in_field(uint64_t value, size_t width, size_t field_size)
{
    return low_bytes(value, width) == low_bytes(value, field_size) ||
           low_bytes(value, width) == low_bytes(sign_extended(value, field_size), width);
}

#endif
