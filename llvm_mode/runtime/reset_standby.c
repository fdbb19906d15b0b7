#include "llvm_mode/runtime/reset_standby.h"

#ifdef __x86_64__

#include <limits.h>
#include <linux/futex.h>
#include <sched.h>
#include <stddef.h>

#include "base/numbers.h"
#include "protocol/syscall.h"

#define THREAD_FLAGS                                                                               \
    (CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_SIGHAND | CLONE_THREAD | CLONE_SYSVSEM)

/* glibc's restartable-sequences area, from version 2.35 on. */
extern const ptrdiff_t __rseq_offset __attribute__((weak));
extern const unsigned __rseq_size __attribute__((weak));
#define RSEQ_LEAST_BYTES 32u
#define RSEQ_UNREGISTER  1
#define RSEQ_SIGNATURE   0x53053053

void give_up_rseq(void)
{
    uintptr_t thread_pointer;
    __asm__("mov %%fs:0, %0" : "=r"(thread_pointer));
    if (&__rseq_size && __rseq_size > 0)
        sys_call(SYS_rseq, thread_pointer + __rseq_offset, MAX(__rseq_size, RSEQ_LEAST_BYTES),
                 RSEQ_UNREGISTER, RSEQ_SIGNATURE);
}

_Noreturn void resume_context(const ucontext_t *context)
{
    __asm__ volatile("mov %0, %%rsp\n"
                     "syscall"
                     :
                     : "r"(context), "a"(SYS_rt_sigreturn)
                     : "memory");
    __builtin_unreachable();
}

static _Noreturn void stand_by_for(struct standby *standby, unsigned index)
{
    while (!standby->is_released)
        sys_call(SYS_futex, &standby->is_released, FUTEX_WAIT_PRIVATE, false, NULL);
    if (!standby->is_needed[index])
        standby_hand_over();
    resume_context(standby->become(index));
}

static long start_standby(struct standby *standby, unsigned index)
{
    long result = SYS_clone;
    __asm__ volatile("syscall\n"
                     "test %%rax, %%rax\n"
                     "jnz 1f\n"
                     "mov %[standby], %%rdi\n"
                     "mov %%edx, %%esi\n"
                     "call *%[stand_by_for]\n"
                     "1:"
                     : "+&a"(result)
                     : "D"((long)THREAD_FLAGS), "S"(standby->stacks + index + 1),
                       "d"(index), [standby] "b"(standby), [stand_by_for] "r"(stand_by_for)
                     : "rcx", "r11", "memory", "cc");
    return result;
}

void standby_await_end(long id)
{
    while (sys_call(SYS_sched_getscheduler, id) >= 0)
        sys_call(SYS_sched_yield);
}

/* A thread inherits the filter, so only the first can start standbys. */
static _Noreturn void stand_by(struct standby *standby, uint32_t runner)
{
    while (standby->runner != 0) {
        for (; standby->count < standby->wanted_count; standby->count++)
            standby->ids[standby->count] = start_standby(standby, standby->count);
        sys_call(SYS_futex, &standby->runner, FUTEX_WAIT, runner, NULL);
    }
    standby_await_end(runner);
    standby->take_over();
    standby->is_released = true;
    sys_call(SYS_futex, &standby->is_released, FUTEX_WAKE_PRIVATE, INT_MAX);
    for (unsigned index = 1; index < standby->count; index++)
        if (!standby->is_needed[index])
            standby_await_end(standby->ids[index]);
    resume_context(standby->become(0));
}

bool standby_begin(struct standby *standby)
{
    standby->ids[0] = sys_call(SYS_getpid);
    standby->count = 1;

    /* The kernel would write this thread's core there, and a reset would copy an old one back. */
    give_up_rseq();

    /* The new thread keeps this stack, so the old one must leave it without touching it. */
    long flags = THREAD_FLAGS | CLONE_PARENT_SETTID | CLONE_CHILD_CLEARTID;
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
                       "r"(cleared_word), [stack] "r"(&standby->first_stack + 1),
                       [standby] "b"(standby), [stand_by] "r"(stand_by)
                     : "rcx", "r11", "memory", "cc");
    return result == 0;
}

long standby_id(struct standby *standby, unsigned index)
{
    standby->wanted_count = MAX(standby->wanted_count, index + 1);
    while (standby->count <= index) {
        futex_wake(&standby->runner);
        sys_call(SYS_sched_yield);
    }
    return standby->ids[index];
}

_Noreturn void standby_hand_over(void)
{
    for (;;)
        sys_call(SYS_exit, 0);
}

#endif
