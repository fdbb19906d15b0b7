#include "llvm_mode/runtime/reset_signals.h"

#ifdef __x86_64__

#include <sys/mman.h>

#define TRAP_STACK_BYTES (128u << 10)
#define SA_RESTORER      0x04000000u
#define LEAST_STACK      2048u /* the kernel's MINSIGSTKSZ */

#define BREAKPOINT_OPCODE 0xcc

/* Where a handler returns to. The filter lets rt_sigreturn through. An unwinder knows a signal's
 * frame by these very bytes. */
void return_from_trap(void);
__asm__(".pushsection .text\n"
        "    nop\n"
        "return_from_trap:\n"
        "    mov $15, %rax\n"
        "    syscall\n"
        ".popsection\n");

static const struct kernel_action default_action;

static uint64_t bit_of(long number)
{
    return UINT64_C(1) << (number - 1);
}

static bool can_be_caught(long number)
{
    return number >= 1 && number <= SIGNAL_COUNT && number != SIGKILL && number != SIGSTOP;
}

static bool can_end_process(long number)
{
    const uint64_t harmless = bit_of(SIGCHLD) | bit_of(SIGCONT) | bit_of(SIGURG) |
                              bit_of(SIGWINCH) | bit_of(SIGTSTP) | bit_of(SIGTTIN) |
                              bit_of(SIGTTOU);
    return !(harmless & bit_of(number));
}

static bool set_action(long number, const struct kernel_action *action)
{
    return sys_call(SYS_rt_sigaction, number, action, NULL, sizeof(uint64_t)) == 0;
}

static const struct kernel_action *runs_action(const struct signals *signals, long number)
{
    return signals->has_action & bit_of(number) ? &signals->actions[number - 1]
                                                : &signals->first_actions[number - 1];
}

struct kernel_action signals_action(void (*handler)(int, siginfo_t *, void *), uint64_t flags)
{
    return (struct kernel_action){ .handler = (uintptr_t)handler,
                                   .flags = flags | SA_SIGINFO | SA_RESTART | SA_RESTORER,
                                   .restorer = (uintptr_t)return_from_trap };
}

void signals_begin(struct signals *signals)
{
    const uint64_t all = UINT64_MAX;
    sys_call(SYS_rt_sigprocmask, SIG_SETMASK, &all, &signals->first.mask, sizeof all);
    sys_call(SYS_sigaltstack, NULL, &signals->first.stack);
    for (int number = 1; number <= SIGNAL_COUNT; number++)
        sys_call(SYS_rt_sigaction, number, NULL, &signals->first_actions[number - 1], sizeof all);
    signals_undo(signals);
}

bool signals_catch(void (*handler)(int, siginfo_t *, void *))
{
    stack_t stack = { .ss_sp = sys_map_aside(TRAP_STACK_BYTES, MAP_PRIVATE),
                      .ss_size = TRAP_STACK_BYTES };
    struct kernel_action action = signals_action(handler, SA_ONSTACK | SA_NODEFER);
    action.mask = ~(bit_of(SIGSYS) | bit_of(SIGSEGV) | bit_of(SIGBUS));
    bool is_set = stack.ss_sp && sys_call(SYS_sigaltstack, &stack, NULL) == 0;
    for (int number = 1; is_set && number <= SIGNAL_COUNT; number++)
        if (can_be_caught(number))
            is_set = set_action(number, can_end_process(number) ? &action : &default_action);
    signals_block(0);
    return is_set;
}

void signals_block(uint64_t mask)
{
    sys_call(SYS_rt_sigprocmask, SIG_SETMASK, &mask, NULL, sizeof mask);
}

void signals_stop_catching(int number)
{
    set_action(number, &default_action);
}

/* Below, a bad pointer from the program releases the run, and the kernel then gives its EFAULT. */

static bool serve_action(struct signals *signals, long number, const struct kernel_action *wanted,
                         struct kernel_action *old)
{
    if (!can_be_caught(number))
        return false;
    struct kernel_action current = *runs_action(signals, number);
    if (wanted) {
        signals->actions[number - 1] = *wanted;
        signals->actions[number - 1].mask &= ~(bit_of(SIGKILL) | bit_of(SIGSTOP));
        signals->has_action |= bit_of(number);
    }
    if (old)
        *old = current;
    return true;
}

static bool serve_mask(struct thread_signals *signals, long how, const uint64_t *wanted,
                       uint64_t *old)
{
    uint64_t current = signals->mask;
    if (wanted && how == SIG_BLOCK)
        signals->mask |= *wanted;
    else if (wanted && how == SIG_UNBLOCK)
        signals->mask &= ~*wanted;
    else if (wanted && how == SIG_SETMASK)
        signals->mask = *wanted;
    else if (wanted)
        return false;
    signals->mask &= ~(bit_of(SIGKILL) | bit_of(SIGSTOP));
    if (old)
        *old = current;
    return true;
}

static bool serve_stack(struct thread_signals *signals, const stack_t *wanted, stack_t *old)
{
    stack_t current = signals->stack;
    if (wanted && wanted->ss_flags == SS_DISABLE)
        signals->stack = (stack_t){ .ss_flags = SS_DISABLE };
    else if (wanted && wanted->ss_flags == 0 && wanted->ss_size >= LEAST_STACK)
        signals->stack = *wanted;
    else if (wanted)
        return false;
    if (old)
        *old = current;
    return true;
}

bool signals_serve(struct signals *signals, struct call *call)
{
    const long *args = call->args;
    call->result = 0;
    if (call->number == SYS_sigaltstack)
        return serve_stack(&signals->current, (const stack_t *)args[0], (stack_t *)args[1]);
    if (args[3] != sizeof(uint64_t))
        return false;
    if (call->number == SYS_rt_sigprocmask)
        return serve_mask(&signals->current, (int)args[0], (const uint64_t *)args[1],
                          (uint64_t *)args[2]);
    return serve_action(signals, (int)args[0], (const struct kernel_action *)args[1],
                        (struct kernel_action *)args[2]);
}

bool signals_would_kill(const struct signals *signals, int number)
{
    return can_be_caught(number) && can_end_process(number) &&
           runs_action(signals, number)->handler == (uintptr_t)SIG_DFL &&
           !(signals->current.mask & bit_of(number));
}

void signals_undo(struct signals *signals)
{
    signals->has_action = 0;
    signals->current = signals->first;
}

void signals_release(const struct signals *signals)
{
    for (int number = 1; number <= SIGNAL_COUNT; number++)
        if (can_be_caught(number))
            set_action(number, runs_action(signals, number));
}

void signals_release_thread(const struct thread_signals *signals, ucontext_t *context)
{
    /* The kernel's mask is only the first word of libc's. */
    *(uint64_t *)&context->uc_sigmask = signals->mask;
    context->uc_stack = signals->stack;
}

/* A fault is left to happen again: unlike a signal that is sent, it cannot be blocked or ignored.
 */
void signals_repeat(const siginfo_t *info, ucontext_t *context)
{
    const uint64_t faults = bit_of(SIGSEGV) | bit_of(SIGBUS) | bit_of(SIGFPE) | bit_of(SIGILL);
    greg_t *instruction = &context->uc_mcontext.gregs[REG_RIP];
    if (info->si_signo == SIGTRAP && info->si_code == SI_KERNEL &&
        *(const uint8_t *)(*instruction - 1) == BREAKPOINT_OPCODE)
        --*instruction;
    else if (info->si_code <= 0 || !(faults & bit_of(info->si_signo)))
        sys_call(SYS_rt_tgsigqueueinfo, sys_call(SYS_getpid), sys_call(SYS_gettid), info->si_signo,
                 info);
}

#endif
