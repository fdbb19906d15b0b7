/* The way out of a seccomp filter, which can never be removed but binds only one thread.
 *
 * A worker makes its runs on a second thread, while its first one stands by, asleep and unfiltered.
 * To be released, a run hands its registers to the first thread, and the second ends. What is left
 * is an ordinary process with one thread, in the middle of the same run. */
#ifndef MOBFUZZ_RUNTIME_RESET_STANDBY_H
#define MOBFUZZ_RUNTIME_RESET_STANDBY_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <ucontext.h>

struct standby {
    /* The first thread calls this, with every signal blocked, once it is alone again. It then
     * resumes the context that is returned, which a signal handler of the second thread was given.
     */
    ucontext_t *(*take_over)(void);

    _Atomic uint32_t runner; /* the second thread's id, which the kernel zeroes when that ends */
};

/* Call it with every signal blocked. Returns true on the second thread, which has the caller's
 * stack and thread-local storage. */
bool standby_begin(struct standby *standby);

/* Ends the second thread. */
_Noreturn void standby_hand_over(void);

#endif
