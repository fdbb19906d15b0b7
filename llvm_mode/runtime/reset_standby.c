#include "llvm_mode/runtime/reset_standby.h"

#ifdef __x86_64__

#include <linux/futex.h>
#include <sched.h>
#include <stddef.h>
#include <sys/mman.h>

#include "base/numbers.h"
#include "protocol/syscall.h"

#define STANDBY_STACK_BYTES (64u << 10)

/* glibc's restartable-sequences area, from version 2.35 on. */
extern const ptrdiff_t __rseq_offset __attribute__((weak));
extern const unsigned __rseq_size __attribute__((weak));
#define RSEQ_LEAST_BYTES 32u
#define RSEQ_UNREGISTER  1
#define RSEQ_SIGNATURE   0x53053053

/* The kernel would write the first thread's core there, and a reset would copy an old one back.
 * Without the area, libc asks the kernel. */
static void give_up_rseq(void)
{
    uintptr_t thread_pointer;
    __asm__("mov %%fs:0, %0" : "=r"(thread_pointer));
    if (&__rseq_size && __rseq_size > 0)
        sys_call(SYS_rseq, thread_pointer + __rseq_offset, MAX(__rseq_size, RSEQ_LEAST_BYTES),
                 RSEQ_UNREGISTER, RSEQ_SIGNATURE);
}

static _Noreturn void stand_by(struct standby *standby, uint32_t runner)
{
    while (standby->runner != 0)
        sys_call(SYS_futex, &standby->runner, FUTEX_WAIT, runner, NULL);

    /* The word is cleared a moment before the thread is gone. */
    while (sys_call(SYS_sched_getscheduler, runner) >= 0)
        sys_call(SYS_sched_yield);
    __asm__ volatile("mov %0, %%rsp\n"
                     "syscall"
                     :
                     : "r"(standby->take_over()), "a"(SYS_rt_sigreturn)
                     : "memory");
    __builtin_unreachable();
}

bool standby_begin(struct standby *standby)
{
    char *stack = sys_map(STANDBY_STACK_BYTES, MAP_PRIVATE);
    if (!stack)
        return false;
    give_up_rseq();

    /* The new thread keeps this stack, so the old one must leave it without touching it. */
    long flags = CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_SIGHAND | CLONE_THREAD | CLONE_SYSVSEM |
                 CLONE_PARENT_SETTID | CLONE_CHILD_CLEARTID;
    register void *cleared_word __asm__("r10") = &standby->runner;
    long result = SYS_clone;
    __asm__ volatile("syscall\n"
                     "test %%rax, %%rax\n"
                     "jle 1f\n"
                     "mov %[stack], %%rsp\n"
                     "mov %[standby], %%rdi\n"
                     "mov %%rax, %%rsi\n"
                     "call *%[stand_by]\n"
                     "1:"
                     : "+&a"(result)
                     : "D"(flags), "S"(0L), "d"(&standby->runner),
                       "r"(cleared_word), [stack] "r"(stack + STANDBY_STACK_BYTES),
                       [standby] "b"(standby), [stand_by] "r"(stand_by)
                     : "rcx", "r11", "memory", "cc");
    return result == 0;
}

_Noreturn void standby_hand_over(void)
{
    for (;;)
        sys_call(SYS_exit, 0);
}

#endif
