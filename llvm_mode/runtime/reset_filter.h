/* The seccomp filter of a reset worker. It is an allow-list: a call goes straight through only if
 * it leaves nothing behind in the process but new descriptors, or if the runtime makes it. Every
 * other call raises SIGSYS instead of running. It binds only the thread that installs it. */
#ifndef MOBFUZZ_RUNTIME_RESET_FILTER_H
#define MOBFUZZ_RUNTIME_RESET_FILTER_H

#include <stdbool.h>

#include "llvm_mode/runtime/descriptors.h"

bool filter_install(const struct descriptors *descriptors);

/* From now on, also traps the calls in which one thread may wait for another. */
bool filter_trap_waits(void);

#endif
