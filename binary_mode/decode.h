/* The program's instructions, as Zydis reads them. */
#ifndef MOBFUZZ_BINARY_MODE_DECODE_H
#define MOBFUZZ_BINARY_MODE_DECODE_H

#include <Zydis/Zydis.h>
#include <stdbool.h>
#include <stdint.h>

struct span {
    uintptr_t start;
    uintptr_t end;
};

static inline bool span_has(struct span span, uintptr_t address)
{
    return address >= span.start && address < span.end;
}

enum flow {
    FLOW_ON,
    FLOW_BRANCH, /* a conditional jump */
    FLOW_JUMP,
    FLOW_CALL,
    FLOW_RETURN,
    FLOW_OTHER, /* far transfers and the like, which no compiler emits */
};

struct instruction {
    uintptr_t address;
    uintptr_t next;
    enum flow flow;
    uintptr_t target; /* of a direct transfer, or 0 */
    uintptr_t datum;  /* the address of its operand, if that is relative to its own; or 0 */
    ZydisDecodedInstruction info;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT_VISIBLE];
};

/* False if no whole instruction lies there, within the code. */
bool decode(struct instruction *instruction, uintptr_t address, struct span code);

/* The same without the operands, in half the time. */
bool decode_briefly(struct instruction *instruction, uintptr_t address, struct span code);

/* Follows the code from the address, and returns the status flags that are read first, before they
 * are set anew. That is 0 if they do not matter there, and all of them if it cannot be told. */
uint32_t decode_flags_wanted(uintptr_t address, struct span code);

#endif
