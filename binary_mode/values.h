/* An instruction's operand, in a form that a hook can evaluate quickly. */
#ifndef MOBFUZZ_BINARY_MODE_VALUES_H
#define MOBFUZZ_BINARY_MODE_VALUES_H

#include "binary_mode/gate.h"

#define NO_REGISTER (-1)

/* constant + base + index * scale, or what lies at that address. */
struct value {
    uint64_t constant;
    int8_t base;
    int8_t index;
    uint8_t scale;
    bool is_memory;
    bool is_vector;    /* the base is an XMM register */
    bool is_high_byte; /* as AH is of RAX */
};

/* False for other kinds of operand, such as thread-local memory. */
bool value_of(struct value *value, const struct instruction *instruction, unsigned operand);
struct value value_constant(uint64_t constant);

/* Only the lowest bytes, as many as the width, have meaning. */
uint64_t value_in(const struct frame *frame, const struct value *value, unsigned width);

/* RAX for EAX, and so on. 0 if the operand is no register. */
ZydisRegister value_whole_register(const ZydisDecodedOperand *operand);

#endif
