/* A run's signal handlers, mask and signal stack, kept where the kernel never sees them.
 *
 * In a worker every signal really has its default action and none is blocked. One that arrives
 * therefore kills the worker, and the fork that replays the input handles it as the program meant.
 * The signals that are ignored by default come only from calls that end a worker anyway. */
#ifndef MOBFUZZ_RUNTIME_RESET_SIGNALS_H
#define MOBFUZZ_RUNTIME_RESET_SIGNALS_H

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

#include "llvm_mode/runtime/reset_call.h"

#define SIGNAL_COUNT 64

/* The kernel's struct sigaction, which is not libc's. */
struct kernel_action {
    uintptr_t handler;
    uint64_t flags;
    uintptr_t restorer;
    uint64_t mask;
};

struct signals {
    /* As the program had them at the start. */
    struct kernel_action first_actions[SIGNAL_COUNT];
    uint64_t first_mask;
    stack_t first_stack;

    struct kernel_action actions[SIGNAL_COUNT];
    uint64_t has_action; /* a bit for each of actions that this run has set */
    uint64_t mask;
    stack_t stack;
};

/* Takes over the process's signal state, and sends SIGSYS to on_trap on a stack of its own. */
bool signals_begin(struct signals *signals, void (*on_trap)(int, siginfo_t *, void *));

/* For rt_sigaction, rt_sigprocmask and sigaltstack. False if the kernel would not simply agree. */
bool signals_serve(struct signals *signals, struct call *call);

void signals_undo(struct signals *signals);

#endif
