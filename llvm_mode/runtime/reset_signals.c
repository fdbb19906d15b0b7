#include "llvm_mode/runtime/reset_signals.h"

#ifdef __x86_64__

#include <sys/mman.h>

#define TRAP_STACK_BYTES (128u << 10)
#define SA_RESTORER      0x04000000u
#define LEAST_STACK      2048u /* the kernel's MINSIGSTKSZ */

/* Where a handler returns to. The filter lets rt_sigreturn through. */
void return_from_trap(void);
__asm__(".pushsection .text\n"
        "return_from_trap:\n"
        "    mov $15, %eax\n"
        "    syscall\n"
        ".popsection\n");

static uint64_t bit_of(long number)
{
    return UINT64_C(1) << (number - 1);
}

static bool can_be_caught(long number)
{
    return number >= 1 && number <= SIGNAL_COUNT && number != SIGKILL && number != SIGSTOP;
}

bool signals_begin(struct signals *signals, void (*on_trap)(int, siginfo_t *, void *))
{
    static const struct kernel_action default_action;
    for (int number = 1; number <= SIGNAL_COUNT; number++)
        if (can_be_caught(number))
            sys_call(SYS_rt_sigaction, number, &default_action, &signals->first_actions[number - 1],
                     sizeof(uint64_t));

    uint64_t none = 0;
    sys_call(SYS_rt_sigprocmask, SIG_SETMASK, &none, &signals->first_mask, sizeof none);

    /* With SA_NODEFER the mask stays as it is, so the handler may leave by a plain jump. */
    stack_t stack = { .ss_sp = sys_map(TRAP_STACK_BYTES, MAP_PRIVATE),
                      .ss_size = TRAP_STACK_BYTES };
    struct kernel_action trap = { .handler = (uintptr_t)on_trap,
                                  .flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER | SA_RESTORER,
                                  .restorer = (uintptr_t)return_from_trap };
    bool is_set = stack.ss_sp && sys_call(SYS_sigaltstack, &stack, &signals->first_stack) == 0 &&
                  sys_call(SYS_rt_sigaction, SIGSYS, &trap, NULL, sizeof(uint64_t)) == 0;
    signals_undo(signals);
    return is_set;
}

/* Below, a bad pointer from the program kills the worker, and the replay gets its EFAULT. */

static bool serve_action(struct signals *signals, long number, const struct kernel_action *wanted,
                         struct kernel_action *old)
{
    if (!can_be_caught(number))
        return false;
    struct kernel_action current = signals->has_action & bit_of(number)
                                       ? signals->actions[number - 1]
                                       : signals->first_actions[number - 1];
    if (wanted) {
        signals->actions[number - 1] = *wanted;
        signals->actions[number - 1].mask &= ~(bit_of(SIGKILL) | bit_of(SIGSTOP));
        signals->has_action |= bit_of(number);
    }
    if (old)
        *old = current;
    return true;
}

static bool serve_mask(struct signals *signals, long how, const uint64_t *wanted, uint64_t *old)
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

static bool serve_stack(struct signals *signals, const stack_t *wanted, stack_t *old)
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
        return serve_stack(signals, (const stack_t *)args[0], (stack_t *)args[1]);
    if (args[3] != sizeof(uint64_t))
        return false;
    if (call->number == SYS_rt_sigprocmask)
        return serve_mask(signals, (int)args[0], (const uint64_t *)args[1], (uint64_t *)args[2]);
    return serve_action(signals, (int)args[0], (const struct kernel_action *)args[1],
                        (struct kernel_action *)args[2]);
}

void signals_undo(struct signals *signals)
{
    signals->has_action = 0;
    signals->mask = signals->first_mask;
    signals->stack = signals->first_stack;
}

#endif
