/* A run's timers and its processor clock.
 *
 * Most timers are watchdogs, set for long after the run's timeout. Those can never fire, so they
 * are only noted. A timer that could fire releases the run. */
#ifndef MOBFUZZ_RUNTIME_RESET_TIMERS_H
#define MOBFUZZ_RUNTIME_RESET_TIMERS_H

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <time.h>

#include "llvm_mode/runtime/reset_call.h"

#define INTERVAL_TIMER_COUNT 3 /* setitimer's */
#define MAX_CREATED_TIMERS   8

struct timer {
    uint64_t expiry_ns; /* on the monotonic clock; 0 if it is not set */
    uint64_t interval_ns;
};

struct timers {
    struct timer interval_timers[INTERVAL_TIMER_COUNT];

    /* The kernel numbers a new process's timers from 0 too. */
    unsigned created_count;
    struct created_timer {
        struct timer timer;
        clockid_t clock;
        bool has_event;
        bool is_deleted;
        struct sigevent event;
    } created[MAX_CREATED_TIMERS];

    /* The processor time of earlier runs; 0 until this run asks for its own. */
    uint64_t earlier_cpu_ns;
};

/* For alarm, setitimer, getitimer and the calls named timer_. The run will be killed within
 * left_ns. False if the timer might fire, or if the kernel would not simply agree. */
bool timers_serve(struct timers *timers, struct call *call, uint64_t left_ns);

/* For clock_gettime, getrusage and times, which count from started_ns as they would in a fork. */
bool timers_serve_clock(struct timers *timers, struct call *call, uint64_t started_ns);

/* Reads a time as the kernel does. False if it is not valid. */
bool duration_to_ns(long seconds, long fraction, uint64_t fraction_ns, uint64_t *ns);

void timers_undo(struct timers *timers);

/* Sets the timers for real. */
void timers_release(const struct timers *timers);

#endif
