/* The time that every decision but a timeout reads: rounds, energy, budgets and the cost of an
 * entry. It is the real time, or else a virtual one that only runs move, by the work that they did.
 * On the virtual clock a campaign repeats exactly, whatever else the machine is doing. */
#ifndef MOBFUZZ_CAMPAIGN_CLOCK_H
#define MOBFUZZ_CAMPAIGN_CLOCK_H

#include <stdbool.h>
#include <stdint.h>

#include "base/clock.h"
#include "base/run.h"
#include "config.h"

/* What a run costs in itself, per unit of work and per byte of input or stack. Roughly the real
 * costs under the reset executor, so that a virtual round holds about as many runs as a real one.
 */
#define VIRTUAL_RUN_NS     UINT64_C(10000)
#define VIRTUAL_WORK_NS    UINT64_C(5)
#define VIRTUAL_BYTE_NS    UINT64_C(1)
#define VIRTUAL_TIMEOUT_NS UINT64_C(100000000)

struct campaign_clock {
    bool is_virtual;
    uint64_t started_ns; /* by the real clock */

    /* Since the start. Reading it is free: real time enters only by campaign_clock_catch_up. */
    uint64_t now_ns;
};

static inline struct campaign_clock campaign_clock_start(bool is_virtual)
{
    return (struct campaign_clock){ .is_virtual = is_virtual, .started_ns = clock_now_ns() };
}

/* What a run cost on this clock. Never 0. */
static inline uint64_t campaign_clock_cost(const struct campaign_clock *clock,
                                           const struct run_result *result, size_t input_size)
{
    if (!clock->is_virtual)
        return result->duration_ns + 1;
    /* How far a run got before it was stopped is a matter of luck. */
    if (result->outcome == OUTCOME_TIMEOUT)
        return VIRTUAL_TIMEOUT_NS;
    return VIRTUAL_RUN_NS + result->counters[COUNTER_WORK] * VIRTUAL_WORK_NS +
           (input_size + result->counters[COUNTER_STACK_BYTES]) * VIRTUAL_BYTE_NS;
}

/* After every run. On the virtual clock, a run that counted no work is given some by its size:
 * otherwise its speed would be taken from its real time. */
static inline void campaign_clock_charge(struct campaign_clock *clock, struct run_result *result,
                                         size_t input_size)
{
    if (!clock->is_virtual)
        return;
    if (result->counters[COUNTER_WORK] == 0)
        result->counters[COUNTER_WORK] = 1 + input_size;
    clock->now_ns += campaign_clock_cost(clock, result, input_size);
}

/* After every slice of runs. */
static inline void campaign_clock_catch_up(struct campaign_clock *clock)
{
    if (!clock->is_virtual)
        clock->now_ns = clock_now_ns() - clock->started_ns;
}

/* After work that led to no run at all. */
static inline void campaign_clock_idle(struct campaign_clock *clock)
{
    clock->now_ns += VIRTUAL_RUN_NS;
    campaign_clock_catch_up(clock);
}

#endif
