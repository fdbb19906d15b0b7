#include "llvm_mode/runtime/reset_threads.h"

#ifdef __x86_64__

#include <asm/prctl.h>
#include <linux/futex.h>
#include <stddef.h>
#include <sys/prctl.h>
#include <sys/time.h>
#include <unistd.h>

#include "base/numbers.h"
#include "llvm_mode/runtime/input.h"
#include "llvm_mode/runtime/reset_filter.h"
#include "llvm_mode/runtime/reset_pages.h"
#include "llvm_mode/runtime/reset_streams.h"
#include "protocol/nanoseconds.h"

/* Of processor time, whose signal interrupts no system call. A turn ends at its second tick. */
#define TICK_US 1000

/* How often descriptors are looked at while every thread waits. */
#define IDLE_POLL_NS (100 * NS_PER_US)

/* Of turns for the others, after which a thread that waits for them looks at its own work again. */
#define FINISHING_ROUNDS 16

/* How long a signal's sender waits for the other thread to reach sigwait. */
#define SIGNAL_PATIENCE_NS NS_PER_MS

/* The start of clone3's argument. */
struct clone_request {
    uint64_t flags, pidfd, child_id_at, parent_id_at, exit_signal, stack, stack_size, storage;
};

/* NULL outside a worker, and in a run that is released. */
static struct threads *volatile taking_turns;

static struct thread *current(struct threads *threads)
{
    return &threads->list[threads->current];
}

static void sleep_for(uint64_t ns)
{
    struct timespec time = timespec_from_ns(ns);
    if (ns > 0)
        sys_call(SYS_nanosleep, &time, NULL);
}

/* The kernel notes the size in the spare end of the first 512 bytes. */
static size_t vector_register_bytes(const ucontext_t *context)
{
    const struct _fpx_sw_bytes *note =
        (const struct _fpx_sw_bytes *)(context->uc_mcontext.fpregs + 1) - 1;
    return note->magic1 == FP_XSTATE_MAGIC1 ? note->extended_size
                                            : sizeof *context->uc_mcontext.fpregs;
}

static bool can_save(const ucontext_t *context)
{
    return vector_register_bytes(context) <= sizeof((struct thread *)NULL)->vector_registers;
}

static void save(struct thread *thread, const ucontext_t *context)
{
    copy_bytes((uintptr_t)&thread->context, context,
               offsetof(ucontext_t, uc_sigmask) + sizeof(uint64_t));
    copy_bytes((uintptr_t)thread->vector_registers, context->uc_mcontext.fpregs,
               vector_register_bytes(context));
    thread->context.uc_mcontext.fpregs = (fpregset_t)thread->vector_registers;
}

static bool prepare(struct threads *threads)
{
    const struct itimerval ticks = { { .tv_usec = TICK_US }, { .tv_usec = TICK_US } };
    if (!threads->is_prepared)
        threads->is_prepared =
            filter_trap_waits() && sys_call(SYS_setitimer, ITIMER_PROF, &ticks, NULL) == 0;
    return threads->is_prepared;
}

/* An id is used again only when there is no other. 0 if there is no room. */
static unsigned free_index(const struct threads *threads)
{
    if (threads->used_count < RESET_MAX_THREADS)
        return threads->used_count;
    unsigned index = RESET_MAX_THREADS - 1;
    while (index > 0 && threads->list[index].state != THREAD_ENDED)
        index--;
    return index;
}

static bool start(struct threads *threads, struct call *call, const struct clone_request *request)
{
    unsigned index = free_index(threads);
    if ((request->flags & ~CLONE_DETACHED) != LIBC_THREAD_FLAGS || request->exit_signal ||
        input_needs_real_threads() || !request->stack || !index || !can_save(call->context) ||
        !prepare(threads))
        return false;
    call->result = standby_id(threads->standby, index);
    if (call->result < 0)
        return false;
    *(uint32_t *)request->parent_id_at = (uint32_t)call->result;
    streams_unbuffer_stderr(); /* now, while no other thread can hold its lock */

    struct thread *thread = &threads->list[index];
    thread->state = THREAD_READY;
    thread->storage = request->storage;
    thread->id_word = (uint32_t *)request->child_id_at;
    thread->robust_list = NULL;
    thread->name = current(threads)->name;
    thread->signals = (struct thread_signals){ .mask = threads->signals->current.mask,
                                               .stack.ss_flags = SS_DISABLE };
    save(thread, call->context);
    thread->context.uc_mcontext.gregs[REG_RSP] =
        (greg_t)request->stack + (greg_t)request->stack_size;
    thread->context.uc_mcontext.gregs[REG_RAX] = 0;
    threads->used_count = MAX(threads->used_count, index + 1);
    threads->live_count++;
    return true;
}

/* The kernel would hand on the robust mutexes that the thread holds. */
static bool end(struct threads *threads)
{
    struct thread *thread = current(threads);
    if (threads->current == 0 ||
        (thread->robust_list && *thread->robust_list != (uintptr_t)thread->robust_list))
        return false;
    *thread->id_word = 0;
    threads_wake(threads, (uintptr_t)thread->id_word, FUTEX_BITSET_MATCH_ANY, 1);
    thread->state = THREAD_ENDED;
    threads->live_count--;
    return true;
}

static bool serve_name(struct thread *thread, const struct call *call)
{
    char *text = (char *)call->args[1];
    struct thread_name name = { 0 };
    if ((int)call->args[0] == PR_GET_NAME) {
        *(struct thread_name *)text = thread->name;
        return true;
    }
    for (size_t i = 0; i < THREAD_NAME_BYTES - 1 && text[i]; i++)
        name.text[i] = text[i];
    thread->name = name;
    return true;
}

void threads_begin(struct threads *threads, struct standby *standby, struct signals *signals)
{
    taking_turns = threads;
    threads->standby = standby;
    threads->signals = signals;
    sys_call(SYS_prctl, PR_GET_NAME, threads->first_name.text);
    sys_call(SYS_arch_prctl, ARCH_GET_FS, &threads->list[0].storage);
    threads_undo(threads);
}

bool threads_serve(struct threads *threads, struct call *call)
{
    const long *args = call->args;
    call->result = 0;
    switch (call->number) {
    case SYS_clone:
        return start(threads, call,
                     &(struct clone_request){ .flags = args[0],
                                              .stack = args[1],
                                              .parent_id_at = args[2],
                                              .child_id_at = args[3],
                                              .storage = args[4] });
    case SYS_clone3:
        return (size_t)args[1] >= sizeof(struct clone_request) &&
               start(threads, call, (const struct clone_request *)args[0]);
    case SYS_exit:
        return end(threads);
    case SYS_gettid:
        call->result = standby_id(threads->standby, threads->current);
        return true;
    case SYS_set_robust_list:
        if (threads->current == 0 || args[1] != sizeof(struct robust_list_head))
            return false;
        current(threads)->robust_list = (uintptr_t *)args[0];
        return true;
    default:
        return serve_name(current(threads), call);
    }
}

bool threads_wait(struct threads *threads, struct call *call, struct wait wait)
{
    struct thread *thread = current(threads);
    uint64_t now_ns = wait.timeout_ns == FOREVER ? 0 : sys_clock_ns(CLOCK_MONOTONIC);
    if (thread->state != THREAD_WAITING)
        thread->deadline_ns = now_ns + wait.timeout_ns;
    thread->wait = wait;
    call->must_wait = now_ns < thread->deadline_ns;
    return call->must_wait;
}

static void end_wait(struct thread *thread, long result)
{
    thread->state = THREAD_READY;
    thread->context.uc_mcontext.gregs[REG_RIP] += SYSCALL_INSTRUCTION_BYTES;
    thread->context.uc_mcontext.gregs[REG_RAX] = result;
}

long threads_wake(struct threads *threads, uintptr_t futex, uint32_t bitset, long most)
{
    long count = 0;
    for (unsigned step = 1; step < threads->used_count && count < most; step++) {
        struct thread *thread = &threads->list[(threads->current + step) % threads->used_count];
        if (thread->state != THREAD_WAITING || thread->wait.futex != futex ||
            !(thread->wait.bitset & bitset))
            continue;
        end_wait(thread, 0);
        count++;
    }
    return count;
}

static struct thread *find_other(struct threads *threads, int id)
{
    for (unsigned index = 0; index < threads->used_count; index++)
        if (index != threads->current && threads->standby->ids[index] == id)
            return &threads->list[index];
    return NULL;
}

bool threads_signal(struct threads *threads, struct call *call)
{
    int process = (int)call->args[0];
    int number = (int)call->args[2];
    struct thread *thread = find_other(threads, (int)call->args[1]);
    if ((int)call->args[1] == threads->standby->ids[threads->current])
        threads->own_signal = number;
    if (!thread || process != threads->standby->ids[0] || number < 1 || number > SIGNAL_COUNT)
        return false;

    /* It may be on its way there. */
    if (thread->state == THREAD_READY)
        return threads_wait(threads, call,
                            (struct wait){ .timeout_ns = SIGNAL_PATIENCE_NS, .is_polling = true });
    if (thread->state != THREAD_WAITING ||
        !((thread->wait.signals & thread->signals.mask) >> (number - 1) & 1))
        return false;
    siginfo_t *info = thread->wait.signal_info;
    if (info) {
        zero_bytes((uintptr_t)info, sizeof *info);
        info->si_signo = number;
        info->si_code = SI_TKILL;
        info->si_pid = process;
        info->si_uid = (uid_t)sys_call(SYS_getuid);
    }
    end_wait(thread, number);
    call->result = 0;
    return true;
}

bool threads_is_id_word(const struct threads *threads, uintptr_t address)
{
    for (unsigned index = 1; index < threads->used_count; index++)
        if ((uintptr_t)threads->list[index].id_word == address)
            return true;
    return false;
}

/* 0 if the thread can use a turn now. */
static uint64_t time_to_turn_ns(const struct threads *threads, const struct thread *thread)
{
    if (thread->state != THREAD_WAITING)
        return thread->state == THREAD_READY ? 0 : FOREVER;
    if (thread->wait.is_polling)
        return thread->polled_epoch == threads->epoch ? IDLE_POLL_NS : 0;
    if (thread->deadline_ns == FOREVER)
        return FOREVER;
    return thread->deadline_ns - MIN(thread->deadline_ns, sys_clock_ns(CLOCK_MONOTONIC));
}

static unsigned await_next(struct threads *threads)
{
    for (;; threads->epoch++) {
        uint64_t idle_ns = FOREVER;
        for (unsigned step = 1; step <= threads->used_count; step++) {
            unsigned index = (threads->current + step) % threads->used_count;
            uint64_t ns = time_to_turn_ns(threads, &threads->list[index]);
            if (ns == 0)
                return index;
            idle_ns = MIN(idle_ns, ns);
        }
        sleep_for(idle_ns);
    }
}

static _Noreturn void end_turn(struct threads *threads, const ucontext_t *context)
{
    struct thread *thread = current(threads);
    threads->epoch += !threads->is_stalled;
    thread->polled_epoch = threads->epoch;
    thread->signals = threads->signals->current;
    save(thread, context);

    threads->current = await_next(threads);
    thread = current(threads);
    threads->ticks = 0;
    threads->is_stalled = thread->state == THREAD_WAITING;
    threads->signals->current = thread->signals;
    sys_call(SYS_arch_prctl, ARCH_SET_FS, thread->storage);
    resume_context(&thread->context);
}

void threads_end_call(struct threads *threads, const struct call *call)
{
    struct thread *thread = current(threads);
    threads->is_stalled &= call->must_wait;
    if (thread->state != THREAD_ENDED)
        thread->state = call->must_wait ? THREAD_WAITING : THREAD_READY;
    if (thread->state != THREAD_READY || call->number == SYS_sched_yield)
        end_turn(threads, call->context);
}

bool threads_is_tick(const struct threads *threads, const siginfo_t *info)
{
    return threads->is_prepared && info->si_signo == SIGPROF && info->si_code == SI_KERNEL;
}

void threads_tick(struct threads *threads, const ucontext_t *context)
{
    if (threads->live_count > 1 && ++threads->ticks > 1)
        end_turn(threads, context);
}

bool threads_take_turns(void)
{
    return taking_turns != NULL;
}

/* A round in which the others only repeat their calls raises the epoch once, for our own turn. */
bool threads_let_others_finish(void)
{
    const volatile struct threads *threads = taking_turns;
    for (unsigned round = 0; threads && round < FINISHING_ROUNDS; round++) {
        if (threads->live_count == 1)
            return threads_take_turns();
        uint64_t epoch = threads->epoch;
        syscall(SYS_sched_yield);
        if (threads->epoch == epoch + 1)
            return threads_take_turns();
    }
    return false;
}

void threads_adopt(ucontext_t *context)
{
    struct threads *threads = taking_turns;
    if (!threads)
        return;
    uint64_t *mask = (uint64_t *)&context->uc_sigmask;
    threads->signals->current = (struct thread_signals){ *mask, context->uc_stack };
    *mask = 0;
    sys_call(SYS_sigaltstack, NULL, &context->uc_stack);
}

void threads_undo(struct threads *threads)
{
    if (threads->current != 0)
        sys_call(SYS_arch_prctl, ARCH_SET_FS, threads->list[0].storage);
    threads->threadless_runs =
        threads->used_count > 1 ? 0 : threads->threadless_runs + threads->is_prepared;
    threads->current = threads->ticks = 0;
    threads->live_count = threads->used_count = 1;
    threads->is_stalled = false;
    threads->list[0].state = THREAD_READY;
    threads->list[0].name = threads->first_name;
}

static void stop_ticks(void)
{
    const uint64_t tick = UINT64_C(1) << (SIGPROF - 1);
    sys_call(SYS_setitimer, ITIMER_PROF, &(struct itimerval){ 0 }, NULL);
    sys_call(SYS_rt_sigtimedwait, &tick, NULL, &(struct timespec){ 0 }, sizeof tick);
}

void threads_release(struct threads *threads, const ucontext_t *context)
{
    taking_turns = NULL;
    if (threads->is_prepared)
        stop_ticks();
    struct thread *thread = current(threads);
    thread->signals = threads->signals->current;
    copy_bytes((uintptr_t)&thread->context, context,
               offsetof(ucontext_t, uc_sigmask) + sizeof(uint64_t));
    for (unsigned index = 0; index < threads->used_count; index++)
        threads->standby->is_needed[index] = threads->list[index].state != THREAD_ENDED;
    threads->is_dying = signals_would_kill(threads->signals, threads->own_signal);
}

/* A crash must come before another thread's exit. Otherwise the current thread may be about to
 * signal one that waits, which must be back in its call by then. */
static uint64_t delay_ns(const struct threads *threads, unsigned index)
{
    if (index == threads->current)
        return threads->own_signal || threads->live_count == 1 ? 0 : NS_PER_MS;
    if (threads->is_dying)
        return NS_PER_SECOND;
    return threads->own_signal || threads->list[index].state == THREAD_READY ? 3 * NS_PER_MS : 0;
}

ucontext_t *threads_become(struct threads *threads, unsigned index)
{
    struct thread *thread = &threads->list[index];
    signals_release_thread(&thread->signals, &thread->context);
    sys_call(SYS_prctl, PR_SET_NAME, thread->name.text);
    if (index > 0) {
        sys_call(SYS_arch_prctl, ARCH_SET_FS, thread->storage);
        sys_call(SYS_set_tid_address, thread->id_word);
        sys_call(SYS_set_robust_list, thread->robust_list, sizeof(struct robust_list_head));
    }

    sleep_for(delay_ns(threads, index));
    return &thread->context;
}

#else

bool threads_take_turns(void)
{
    return false;
}

bool threads_let_others_finish(void)
{
    return false;
}

#endif
