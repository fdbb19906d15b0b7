/* Lets reset see a translated system call before the kernel does, as reset_hooks.h describes. */
#ifndef MOBFUZZ_BINARY_MODE_SYSTEM_CALLS_H
#define MOBFUZZ_BINARY_MODE_SYSTEM_CALLS_H

#include "binary_mode/emit.h"

void system_calls_set_up(void);
void system_call_emit(struct code *code, const struct instruction *call, struct span programs_code);

#endif
