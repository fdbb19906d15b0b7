/* The way from translated code into C and back, which the program does not notice. */
#ifndef MOBFUZZ_BINARY_MODE_GATE_H
#define MOBFUZZ_BINARY_MODE_GATE_H

#include "binary_mode/emit.h"

/* Registers go by their numbers in the instruction set. */
enum { RAX, RCX, RDX, RBX, RSP, RBP, RSI, RDI, REGISTER_COUNT = 16 };

/* The program's state at the gate. */
struct frame {
    uint64_t vectors[REGISTER_COUNT][2];
    uint64_t flags;
    uint64_t registers[REGISTER_COUNT];
    uintptr_t resume; /* where it goes on; at first, just after the gate */
    uint64_t hook_offset;
};

struct hook;
typedef void hook_function(struct hook *hook, struct frame *frame);

/* The first member of a struct in the arena, which holds whatever else run needs. */
struct hook {
    hook_function *run;

    /* Such a hook may call libc, so the wide vector registers are saved for it. Its time is spent
     * once for all runs, and so is charged to none. */
    bool translates;
};

void gate_set_up(void);

/* A lone ret, for a hook to resume at. */
void gate_return(void);

/* Emits a call of the hook. */
void gate_emit(struct code *code, const struct hook *hook);

/* Leads the jump to the hook, which must say where to resume. */
void gate_attach(struct jump jump, const struct hook *hook);

#endif
