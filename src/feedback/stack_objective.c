/* The deepest that a run's stack has been. Its site is the function that was deepest. */
#include <sys/resource.h>

#include "base/numbers.h"
#include "config.h"
#include "feedback/objective.h"

static uint8_t *watch(struct seen *seen)
{
    seen->watch_stack = true;
    return seen->stack_steps;
}

static struct trace of_run(const struct run_result *run, uint32_t *room)
{
    *room = stack_slot(run->deepest_function) << 8 | stack_step(run->counters[COUNTER_STACK_BYTES]);
    return (struct trace){ room, 1 };
}

static uint64_t limit(void)
{
    struct rlimit stack = { .rlim_cur = STACK_MAX_BYTES };
    getrlimit(RLIMIT_STACK, &stack);
    return MIN(stack.rlim_cur, STACK_MAX_BYTES);
}

const struct objective stack_objective = {
    .name = "stack",
    .unit = "bytes",
    .record_key = "max_stack_bytes",
    .counter = COUNTER_STACK_BYTES,
    .sites = &(const struct site_records){ STACK_SLOTS, watch, of_run, cell_value },
    .slow_from = 256 << 10, /* touching so many pages is itself enough to explain a slow run */
    .follows_sites = true,
    .grows_by_nesting = true,
    .limit = limit,
};
