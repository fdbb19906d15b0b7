/* A run's threads. The kernel does not start them: they take turns on the worker's runner, so that
 * undoing them costs nothing. A thread goes on until it waits, yields or ends, or has had a few
 * milliseconds of processor time. A program on one core could meet the same order.
 *
 * Each has the id of its standby, which it becomes if the run is released. */
#ifndef MOBFUZZ_RUNTIME_RESET_THREADS_H
#define MOBFUZZ_RUNTIME_RESET_THREADS_H

#include <sched.h>
#include <stdbool.h>
#include <stdint.h>

#include "llvm_mode/runtime/reset_call.h"
#include "llvm_mode/runtime/reset_signals.h"
#include "llvm_mode/runtime/reset_standby.h"

#define FOREVER           UINT64_MAX
#define THREAD_NAME_BYTES 16

#define LIBC_THREAD_FLAGS                                                                          \
    (CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_SIGHAND | CLONE_THREAD | CLONE_SYSVSEM |            \
     CLONE_SETTLS | CLONE_PARENT_SETTID | CLONE_CHILD_CLEARTID)

struct wait {
    uint64_t timeout_ns;
    bool is_polling; /* only making the call again can tell whether it is over */
    uintptr_t futex;
    uint32_t bitset;
    uint64_t signals; /* that sigwait would take */
    siginfo_t *signal_info;
};

struct thread {
    enum { THREAD_ENDED, THREAD_READY, THREAD_WAITING } state;
    struct wait wait;
    uint64_t deadline_ns;
    uint64_t polled_epoch;

    /* What the kernel would keep. */
    uintptr_t storage;
    uint32_t *id_word; /* cleared and woken at the thread's end */
    uintptr_t *robust_list;
    struct thread_name {
        char text[THREAD_NAME_BYTES];
    } name;
    struct thread_signals signals;

    /* While another runs. A waiting thread is about to make its call again. */
    ucontext_t context;
    alignas(64) uint8_t vector_registers[4096];
};

struct threads {
    struct standby *standby;
    struct signals *signals;
    struct thread_name first_name;

    bool is_prepared;         /* some run has started a thread */
    unsigned threadless_runs; /* since the last that did */

    unsigned current;
    int own_signal; /* that the current thread is released to take; or 0 */
    bool is_dying;
    unsigned live_count;
    unsigned used_count;
    unsigned ticks;  /* in the current thread's turn */
    uint64_t epoch;  /* goes up whenever a poll might give another answer */
    bool is_stalled; /* the current thread's turn has only repeated its call */
    struct thread list[RESET_MAX_THREADS];
};

void threads_begin(struct threads *threads, struct standby *standby, struct signals *signals);

/* For clone, clone3, exit, gettid, set_robust_list and prctl's calls for a name. False for a child
 * process, a thread unlike libc's or one too many, and a main thread that ends before the others.
 */
bool threads_serve(struct threads *threads, struct call *call);

/* Marks the call as one that must wait, unless the timeout has passed since it was first made. */
bool threads_wait(struct threads *threads, struct call *call, struct wait wait);

/* Ends the waits of up to that many threads, and returns how many there were. */
long threads_wake(struct threads *threads, uintptr_t futex, uint32_t bitset, long most);

/* For tgkill. False unless the signal goes to a thread in sigwait. */
bool threads_signal(struct threads *threads, struct call *call);

bool threads_is_id_word(const struct threads *threads, uintptr_t address);

/* After every call, once its context is ready to be resumed. Does not return if it is another
 * thread's turn. */
void threads_end_call(struct threads *threads, const struct call *call);

/* The signal that ends a long turn. threads_tick then does not return. */
bool threads_is_tick(const struct threads *threads, const siginfo_t *info);
void threads_tick(struct threads *threads, const ucontext_t *context);

/* For the rest of the runtime, in any process. Whether a run's threads take turns, as they do in a
 * worker until its release. A call that sleeps must then be one that the filter sees. */
bool threads_take_turns(void);

/* Gives the other threads turns until all of them wait. False if some are still at work. */
bool threads_let_others_finish(void);

/* Before the calling thread resumes a context that was saved outside the worker. */
void threads_adopt(ucontext_t *context);

void threads_undo(struct threads *threads);

/* For the standbys' take_over and become. The context is the current thread's. */
void threads_release(struct threads *threads, const ucontext_t *context);
ucontext_t *threads_become(struct threads *threads, unsigned index);

#endif
