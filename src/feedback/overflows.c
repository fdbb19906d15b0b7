#include "feedback/overflows.h"

#include <sys/resource.h>

#include "base/hash.h"
#include "base/numbers.h"
#include "feedback/objectives.h"

/* A crash with this much of the stack's limit in use is an overflow. The rest is for the variables
 * and arguments above main, and for frames in libraries. */
#define OVERFLOW_STACK_PERCENT 90u

/* Saved for each deepest function. The second is in case the first barely overflows. */
#define OVERFLOWS_PER_FUNCTION 2u

struct overflows overflows_start(void)
{
    struct rlimit limit = { .rlim_cur = STACK_MAX_BYTES };
    getrlimit(RLIMIT_STACK, &limit);
    return (struct overflows){ .full_stack_bytes = MIN(limit.rlim_cur, STACK_MAX_BYTES) / 100 *
                                                   OVERFLOW_STACK_PERCENT,
                               .shallowest_stack_bytes = UINT64_MAX };
}

void overflows_free(struct overflows *overflows)
{
    hash_set_free(&overflows->saved);
}

bool overflows_is_one(const struct overflows *overflows, const struct run_result *result)
{
    return result->outcome == OUTCOME_CRASH &&
           result->counters[COUNTER_STACK_BYTES] >= overflows->full_stack_bytes;
}

/* 0 once the function has had them all. */
static uint64_t next_key(const struct overflows *overflows, const struct run_result *result)
{
    for (uint32_t number = 0; number < OVERFLOWS_PER_FUNCTION; number++) {
        const uint32_t parts[] = { result->deepest_function, number };
        uint64_t key = hash_bytes(parts, sizeof parts) | 1;
        if (!hash_set_has(&overflows->saved, key))
            return key;
    }
    return 0;
}

bool overflows_wants(const struct overflows *overflows, const struct run_result *result)
{
    return next_key(overflows, result) != 0;
}

void overflows_remember(struct overflows *overflows, const struct run_result *result)
{
    hash_set_add(&overflows->saved, next_key(overflows, result));
}

bool overflows_allow_visit(const struct overflows *overflows, const struct entry *entry,
                           uint64_t now_ns)
{
    return !overflows_is_deep(overflows, entry->values.value[OBJECTIVE_STACK]) ||
           overflows->deep_ns <= now_ns / 100 * OVERFLOW_TIME_PERCENT;
}
