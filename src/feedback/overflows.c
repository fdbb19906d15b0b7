#include "feedback/overflows.h"

#include <math.h>

#include "base/hash.h"
#include "config.h"
#include "feedback/objectives.h"

/* A crash this near the limit is an overflow. The rest is for what the counter does not see, such
 * as the arguments above main and frames in libraries. */
#define FULL_PERCENT 90u

/* More than one are saved, in case the first barely overflows. */
#define OVERFLOWS_PER_SITE 2u

struct overflows overflows_start(void)
{
    unsigned objective = 0;
    while (!objective_at(objective)->limit)
        objective++;
    return (struct overflows){ .objective = objective,
                               .full = objective_at(objective)->limit() / 100 * FULL_PERCENT,
                               .least = INFINITY,
                               .near_runs.percent = OVERFLOW_TIME_PERCENT };
}

void overflows_free(struct overflows *overflows)
{
    hash_set_free(&overflows->saved);
}

bool overflows_is_one(const struct overflows *overflows, const struct run_result *result)
{
    return result->outcome == OUTCOME_CRASH &&
           result->counters[objective_at(overflows->objective)->counter] >= overflows->full;
}

/* 0 once the site has had them all. */
static uint64_t next_key(const struct overflows *overflows, const struct run_result *result)
{
    uint32_t room;
    uint32_t cell = objective_at(overflows->objective)->sites->of_run(result, &room).cells[0];
    for (uint32_t number = 0; number < OVERFLOWS_PER_SITE; number++) {
        const uint32_t parts[] = { cell_index(cell), number };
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

bool overflows_is_near(const struct overflows *overflows, const struct objective_values *values)
{
    return overflows->saved.count > 0 &&
           values->value[overflows->objective] >
               overflows->least + (double)objective_at(overflows->objective)->slow_from;
}
