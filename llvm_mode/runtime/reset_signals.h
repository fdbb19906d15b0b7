/* A run's signal handlers, mask and signal stack, kept where the kernel never sees them.
 *
 * In a worker no signal is really blocked, and all that can end a process go to the worker's own
 * handler. That releases the run, and then lets the signal do what the program meant. The others
 * keep their default action: only a released run can cause one. */
#ifndef MOBFUZZ_RUNTIME_RESET_SIGNALS_H
#define MOBFUZZ_RUNTIME_RESET_SIGNALS_H

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <ucontext.h>

#include "llvm_mode/runtime/reset_call.h"

#define SIGNAL_COUNT 64

/* The kernel's struct sigaction, which is not libc's. */
struct kernel_action {
    uintptr_t handler;
    uint64_t flags;
    uintptr_t restorer;
    uint64_t mask;
};

/* The part that each thread has for itself. */
struct thread_signals {
    uint64_t mask;
    stack_t stack;
};

struct signals {
    /* As the program had them at the start. */
    struct kernel_action first_actions[SIGNAL_COUNT];
    struct thread_signals first;

    struct kernel_action actions[SIGNAL_COUNT];
    uint64_t has_action; /* a bit for each of actions that this run has set */
    struct thread_signals current;
};

/* The handler gets a siginfo_t and a context, and calls start again after it. */
struct kernel_action signals_action(void (*handler)(int, siginfo_t *, void *), uint64_t flags);

/* Notes the program's signal state, and blocks every signal in the calling thread. */
void signals_begin(struct signals *signals);

/* Sends signals to the handler, on a stack of its own for the calling thread. While it runs, only
 * SIGSYS and a bad address can interrupt it. */
bool signals_catch(void (*handler)(int, siginfo_t *, void *));

/* Sets the calling thread's real mask. */
void signals_block(uint64_t mask);

/* For rt_sigaction, rt_sigprocmask and sigaltstack. False if the kernel would not simply agree. */
bool signals_serve(struct signals *signals, struct call *call);

/* Whether the signal would end the process if it came to the current thread now. */
bool signals_would_kill(const struct signals *signals, int number);

void signals_undo(struct signals *signals);

/* Gives the kernel the run's handlers. */
void signals_release(const struct signals *signals);

/* Lets a thread's mask and stack take effect with its context. */
void signals_release_thread(const struct thread_signals *signals, ucontext_t *context);

/* Arranges that a signal which was caught arrives once more when the calling thread resumes the
 * context. */
void signals_repeat(const siginfo_t *info, ucontext_t *context);

/* For a handler: its signal, if raised again, ends the process. */
void signals_stop_catching(int number);

#endif
