/* The way out of a seccomp filter, which can never be removed but binds only one thread.
 *
 * A worker makes its runs on a second thread, the runner, while its first one stands by, asleep and
 * unfiltered. So does one more for each thread that a run starts. To be released, a run hands each
 * of its threads' registers to a standby, and the runner ends. What is left is an ordinary process,
 * in the middle of the same run. */
#ifndef MOBFUZZ_RUNTIME_RESET_STANDBY_H
#define MOBFUZZ_RUNTIME_RESET_STANDBY_H

#include <stdalign.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <ucontext.h>

/* That a run can have at once, with its main thread. */
#define RESET_MAX_THREADS 128

struct standby {
    /* The first thread calls take_over, with every signal blocked, once the runner is gone. That
     * fills in is_needed. Each standby that is needed then resumes the context that become returns
     * on its thread, and the others end. */
    void (*take_over)(void);
    ucontext_t *(*become)(unsigned index);
    bool is_needed[RESET_MAX_THREADS];

    _Atomic uint32_t runner; /* its id, which the kernel zeroes when it ends */
    _Atomic uint32_t is_released;
    _Atomic unsigned count;
    _Atomic unsigned wanted_count;
    long ids[RESET_MAX_THREADS]; /* negative for one that could not be started */
    alignas(16) char first_stack[64u << 10];
    char stacks[RESET_MAX_THREADS][4096];
};

/* Call it with every signal blocked. Returns true on the runner, which has the caller's stack and
 * thread-local storage. */
bool standby_begin(struct standby *standby);

/* The thread id of a standby, which is started if need be. Negative if that fails. */
long standby_id(struct standby *standby, unsigned index);

/* Waits until a thread is gone, which is a moment after its word is cleared. */
void standby_await_end(long id);

/* Ends the calling thread. */
_Noreturn void standby_hand_over(void);

/* Unregisters the calling thread's area for restartable sequences. libc then asks the kernel for
 * its core, and gives no area to the threads that it starts. */
void give_up_rseq(void);

/* Loads the registers, mask and signal stack that a signal handler was given, on any thread. */
_Noreturn void resume_context(const ucontext_t *context);

#endif
