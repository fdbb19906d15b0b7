/* Picks the copy of the runtime that serves the process. See process.h. */
#ifndef MOBFUZZ_RUNTIME_ELECTION_H
#define MOBFUZZ_RUNTIME_ELECTION_H

#include "llvm_mode/runtime/process.h"

/* This copy's entry points. Its ELF note leads here. */
extern const struct runtime own_runtime;

/* If this copy is in a library, keeps dlclose from unloading it. */
void election_pin_own_copy(void);

#endif
