/* A system call that the filter trapped. */
#ifndef MOBFUZZ_RUNTIME_RESET_CALL_H
#define MOBFUZZ_RUNTIME_RESET_CALL_H

#include <stdbool.h>
#include <ucontext.h>

#include "protocol/syscall.h"

#define SYSCALL_INSTRUCTION_BYTES 2

struct call {
    long number;
    long args[6];
    long result; /* as the kernel gives it: minus the error number on failure */
    const ucontext_t *context;
    bool must_wait; /* it has no result yet, and is to be made again when other threads have run */
};

/* Makes the call for real. Returns true, as a served call does. */
static inline bool call_perform(struct call *call)
{
    const long *args = call->args;
    call->result = sys_call6(call->number, args[0], args[1], args[2], args[3], args[4], args[5]);
    return true;
}

#endif
