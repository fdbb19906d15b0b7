#include "llvm_mode/runtime/carry_over.h"

#include <unistd.h>

#ifdef __x86_64__

#include <asm/prctl.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>

#include "llvm_mode/runtime/input.h"
#include "llvm_mode/runtime/reset_signals.h"
#include "llvm_mode/runtime/reset_standby.h"
#include "llvm_mode/runtime/reset_threads.h"
#include "protocol/nanoseconds.h"
#include "protocol/resident.h"

/* glibc's signal for a change of user, which it lets no program block. Its own handler ignores one
 * that is queued, as ours are. */
#define SUMMONS 33

#define CARRIED_MAX 1024

/* How long a thread may take to fall asleep again, and to answer. */
#define PATIENCE_NS NS_PER_SECOND

/* A sleep up to this long ends when its thread is set aside, or only slow runs would see its end.
 */
#define SHORT_SLEEP_NS (100 * NS_PER_MS)

#pragma weak _Fork /* glibc 2.34 */

enum answer { SUMMONED, ANSWERED, EXCUSED };

struct carried {
    /* The system call in which it slept. */
    long call;
    greg_t stack_pointer;
    greg_t *deadline_at; /* in the context; or NULL */
    struct timespec deadline;

    _Atomic enum answer state;
    ucontext_t *context;
    uintptr_t storage;
    int *id_word;
    void *robust_list;
    size_t robust_bytes;
    struct thread_name name;
};

static struct {
    void (*function)(void);
    struct kernel_action programs_action;
    struct carried first;
    struct carried *others;
    unsigned count;
    uint64_t absence_ns;
    _Atomic uint32_t is_done;
} carry;

/* The file has the call's number, its six arguments and the stack pointer; or else "running". */
static bool note_call(struct carried *thread, long id)
{
    char path[64], text[256] = "";
    snprintf(path, sizeof path, "/proc/self/task/%ld/syscall", id);
    long fd = sys_call(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
    sys_call(SYS_read, fd, text, sizeof text - 1);
    sys_call(SYS_close, fd);
    char *next = text;
    thread->call = strtol(next, &next, 10);
    for (unsigned field = 0; field < 7; field++)
        thread->stack_pointer = (greg_t)strtoull(next, &next, 16);
    return *text != 'r';
}

static bool is_short_sleep(long call, const greg_t *registers)
{
    const struct timespec *length = (const struct timespec *)registers[REG_RDX];
    return call == SYS_clock_nanosleep && !(registers[REG_RSI] & TIMER_ABSTIME) &&
           length->tv_sec == 0 && (uint64_t)length->tv_nsec <= SHORT_SLEEP_NS;
}

/* The register that points to the moment at which the call ends; NULL if it has none. */
static greg_t *find_deadline(long call, greg_t *registers)
{
    if (call == SYS_clock_nanosleep && registers[REG_RSI] & TIMER_ABSTIME)
        return &registers[REG_RDX];
    bool is_timed = call == SYS_futex && registers[REG_R10] &&
                    ((int)registers[REG_RSI] & FUTEX_CMD_MASK) == FUTEX_WAIT_BITSET;
    return is_timed ? &registers[REG_R10] : NULL;
}

/* The kernel does not start every call again after a handler. The runtime's own naps change too
 * often to be noted, and may as well have run out. */
static void repeat_call(struct carried *thread, ucontext_t *context)
{
    greg_t *registers = context->uc_mcontext.gregs;
    bool is_noted = registers[REG_RSP] == thread->stack_pointer;
    if (registers[REG_RAX] != -EINTR)
        return;
    if (registers[REG_RIP] == (greg_t)sys_call_site ||
        (is_noted && is_short_sleep(thread->call, registers))) {
        registers[REG_RAX] = 0;
    } else if (is_noted) {
        registers[REG_RAX] = thread->call;
        registers[REG_RIP] -= SYSCALL_INSTRUCTION_BYTES;
        thread->deadline_at = find_deadline(thread->call, registers);
    }
}

/* In a copy, since the program's may be constant or shared. */
static void postpone_deadline(struct carried *thread)
{
    const struct timespec *old = thread->deadline_at ? (void *)*thread->deadline_at : NULL;
    if (!old || old->tv_sec > INT32_MAX * INT64_C(2))
        return;
    thread->deadline = timespec_from_ns((uint64_t)old->tv_sec * NS_PER_SECOND +
                                        (uint64_t)old->tv_nsec + carry.absence_ns);
    *thread->deadline_at = (greg_t)&thread->deadline;
}

static bool settle(struct carried *thread, enum answer state)
{
    enum answer expected = SUMMONED;
    return atomic_compare_exchange_strong(&thread->state, &expected, state);
}

static bool yield_until(uint64_t end_ns)
{
    sys_call(SYS_sched_yield);
    return sys_clock_ns(CLOCK_MONOTONIC) < end_ns;
}

/* False if the thread has not answered, and now never will. */
static bool summon(struct carried *thread, long id)
{
    *thread = (struct carried){ .state = SUMMONED };
    uint64_t end_ns = sys_clock_ns(CLOCK_MONOTONIC) + PATIENCE_NS;
    while (!note_call(thread, id) && yield_until(end_ns))
        continue;
    siginfo_t info = { .si_signo = SUMMONS, .si_code = SI_QUEUE, .si_value.sival_ptr = thread };
    bool is_sent = sys_call(SYS_rt_tgsigqueueinfo, sys_call(SYS_getpid), id, SUMMONS, &info) == 0;
    while (is_sent && thread->state == SUMMONED && yield_until(end_ns + PATIENCE_NS))
        continue;
    return !settle(thread, EXCUSED);
}

static bool set_aside(long id, void *context)
{
    (void)context;
    if (id == sys_call(SYS_getpid))
        return true;
    if (carry.count == CARRIED_MAX || !summon(&carry.others[carry.count], id))
        return false;
    standby_await_end(id);
    carry.count++;
    return true;
}

/* The kernel must neither tell a thread that joins this one, nor hand on its robust mutexes. */
static _Noreturn void leave(struct carried *thread, ucontext_t *context)
{
    thread->context = context;
    sys_call(SYS_arch_prctl, ARCH_GET_FS, &thread->storage);
    sys_call(SYS_prctl, PR_GET_TID_ADDRESS, &thread->id_word);
    sys_call(SYS_prctl, PR_GET_NAME, thread->name.text);
    sys_call(SYS_get_robust_list, 0, &thread->robust_list, &thread->robust_bytes);
    give_up_rseq();
    sys_call(SYS_set_tid_address, NULL);
    sys_call(SYS_set_robust_list, NULL, thread->robust_bytes);
    standby_hand_over();
}

/* By calls that reset's filter sees. */
static _Noreturn void go_on(const struct carried *thread)
{
    syscall(SYS_prctl, PR_SET_NAME, thread->name.text);
    syscall(SYS_set_robust_list, thread->robust_list, thread->robust_bytes);
    threads_adopt(thread->context);
    resume_context(thread->context);
}

/* libc keeps the id in the word that the kernel clears. The stack is free below the context. */
static void bring_back(const struct carried *thread)
{
    register void *cleared_word __asm__("r10") = thread->id_word;
    register uintptr_t storage __asm__("r8") = thread->storage;
    long result = SYS_clone;
    __asm__ volatile("syscall\n"
                     "test %%rax, %%rax\n"
                     "jnz 1f\n"
                     "mov %[thread], %%rdi\n"
                     "call *%[go_on]\n"
                     "1:"
                     : "+&a"(result)
                     : "D"((long)LIBC_THREAD_FLAGS), "S"((uintptr_t)thread->context & -16),
                       "d"(thread->id_word), "r"(cleared_word),
                       "r"(storage), [thread] "b"(thread), [go_on] "r"(go_on)
                     : "rcx", "r11", "memory", "cc");
    if (result < 0)
        input_fail("the system has no room for the program's threads");
}

static void restore_action(void)
{
    sys_call(SYS_rt_sigaction, SUMMONS, &carry.programs_action, NULL, sizeof(uint64_t));
}

static void lead(void)
{
    int programs_errno = errno;
    visit_threads((int)sys_call(SYS_getpid), set_aside, NULL);
    restore_action();
    uint64_t left_ns = sys_clock_ns(CLOCK_MONOTONIC);
    carry.function();
    carry.absence_ns = sys_clock_ns(CLOCK_MONOTONIC) - left_ns;
    carry.is_done = true;
    sys_call(SYS_futex, &carry.is_done, FUTEX_WAKE_PRIVATE, 1);
    postpone_deadline(&carry.first);
    for (unsigned i = 0; i < carry.count; i++) {
        postpone_deadline(&carry.others[i]);
        bring_back(&carry.others[i]);
    }
    carry.count = 0;
    errno = programs_errno;
}

static void on_summons(int number, siginfo_t *info, void *context)
{
    (void)number;
    struct carried *thread = info->si_value.sival_ptr;
    if (info->si_code != SI_QUEUE || !settle(thread, ANSWERED))
        return;
    repeat_call(thread, context);
    if (thread != &carry.first)
        leave(thread, context);
    lead();
    threads_adopt(context);
}

static bool prepare(void)
{
    int *id_word;
    const struct kernel_action action = signals_action(on_summons, SA_NODEFER);
    return _Fork && sys_call(SYS_prctl, PR_GET_TID_ADDRESS, &id_word) == 0 &&
           (carry.others = sys_map_aside(CARRIED_MAX * sizeof *carry.others, MAP_PRIVATE)) &&
           sys_call(SYS_rt_sigaction, SUMMONS, &action, &carry.programs_action,
                    sizeof action.mask) == 0;
}

void carry_threads_over(void (*function)(void))
{
    long first = sys_call(SYS_getpid);
    carry.function = function;
    if (!prepare()) {
        function();
    } else if (sys_call(SYS_gettid) == first) {
        lead();
    } else if (summon(&carry.first, first)) {
        while (!carry.is_done)
            sys_call(SYS_futex, &carry.is_done, FUTEX_WAIT_PRIVATE, false, NULL);
    } else {
        restore_action();
        function();
    }
}

int carry_over_fork(void)
{
    return carry.count > 0 ? _Fork() : fork();
}

uint64_t carry_over_absence_ns(void)
{
    return carry.absence_ns;
}

#else

void carry_threads_over(void (*function)(void))
{
    function();
}

int carry_over_fork(void)
{
    return fork();
}

uint64_t carry_over_absence_ns(void)
{
    return 0;
}

#endif
