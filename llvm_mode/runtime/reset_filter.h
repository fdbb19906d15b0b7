/* The seccomp filter of a reset worker. It is an allow-list: a call goes straight through only if
 * it leaves nothing behind in the process but new descriptors, or if the runtime makes it. Every
 * other call raises SIGSYS instead of running. It binds only the thread that installs it. */
#ifndef MOBFUZZ_RUNTIME_RESET_FILTER_H
#define MOBFUZZ_RUNTIME_RESET_FILTER_H

#include <stdbool.h>

#include "llvm_mode/runtime/descriptors.h"
#include "llvm_mode/runtime/reset_snapshot.h"

bool filter_install(const struct descriptors *descriptors);

/* The si_errno of a trap that only filter_trap_unseen asks for. */
#define TRAPPED_AS_UNSEEN 1

/* Also traps the calls that concern files, unless they come from these stubs. It must be installed
 * first, since the kernel reports the verdict of the latest filter that traps. */
bool filter_trap_unseen(struct range stubs);

/* From now on, also traps the calls in which one thread may wait for another. */
bool filter_trap_waits(void);

#endif
