/* A comparison that the target made, with its operands. The runtime logs these in a run that asks
 * for them, and the fuzzer looks for the operands in the input. */
#ifndef MOBFUZZ_PROTOCOL_COMPARISON_H
#define MOBFUZZ_PROTOCOL_COMPARISON_H

#include <stdbool.h>
#include <stdint.h>

/* Of a longer operand, only the beginning is logged. */
#define OPERAND_MAX_BYTES 32u

enum comparison_kind {
    COMPARISON_CONSTANT, /* an integer on the left, a constant or a switch's case on the right */
    COMPARISON_INTEGERS, /* either may come from the input */
    COMPARISON_MEMORY,
    COMPARISON_TEXT,           /* the operands lack their final NUL */
    COMPARISON_FLOAT_CONSTANT, /* as the first two, for the bits of a float or a double */
    COMPARISON_FLOATS,
    COMPARISON_KIND_COUNT
};

static inline bool comparison_is_of_integers(enum comparison_kind kind)
{
    return kind == COMPARISON_CONSTANT || kind == COMPARISON_INTEGERS;
}

static inline bool comparison_is_of_floats(enum comparison_kind kind)
{
    return kind == COMPARISON_FLOAT_CONSTANT || kind == COMPARISON_FLOATS;
}

/* An integer has 1 to 8 bytes, the lowest first, and is as wide as the other operand. */
struct operand {
    uint8_t size;
    uint8_t bytes[OPERAND_MAX_BYTES];
};

struct operand_pair {
    uint32_t site; /* a hash of its place in the program, the same in every process */
    uint8_t turn;  /* how often the run had been there before */
    uint8_t kind;
    struct operand left;
    struct operand right;
};

/* In the order in which the run made them. */
struct comparisons {
    const struct operand_pair *items;
    uint32_t count;
};

#endif
