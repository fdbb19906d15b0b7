/* Returns, and indirect calls and jumps: from an address in the program to its translation.
 *
 * A table leads from the address's low bits to a chain of landings. Each landing tests whether the
 * address is its own, and otherwise jumps to the next. At the chain's end is the table's hook. */
#ifndef MOBFUZZ_BINARY_MODE_LOOKUP_H
#define MOBFUZZ_BINARY_MODE_LOOKUP_H

#include "binary_mode/gate.h"
#include "binary_mode/modules.h"

enum lookup_kind { LOOKUP_RETURN, LOOKUP_CALL, LOOKUP_JUMP, LOOKUP_KIND_COUNT };

struct lookup {
    struct hook on_miss;
    enum lookup_kind kind;
    enum version version;
    struct lookup_table *table;
};

/* The caller has set the other fields. */
void lookup_create(struct lookup *lookup);

/* Pops an address and goes to its translation. For a jump, the red zone lies above the address. */
void lookup_emit(struct code *code, const struct lookup *lookup);

struct landing {
    uint8_t *start;
    struct jump to_next;
};

/* The code that follows it is the address's translation. It is found once it has been added, which
 * must be done at most once. */
struct landing lookup_emit_landing(struct code *code, const struct lookup *lookup,
                                   const struct module *module, uintptr_t address);
void lookup_add(const struct lookup *lookup, struct landing landing, uintptr_t address);

/* For on_miss: the stack with the address on top, and two places to resume. One looks again, and
 * one goes to the address itself. */
uintptr_t *lookup_stack(const struct frame *frame);
uintptr_t lookup_retry(const struct lookup *lookup, uintptr_t address);
uintptr_t lookup_way_out(const struct lookup *lookup);

#endif
