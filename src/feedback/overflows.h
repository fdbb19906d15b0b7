/* Keeps an objective that has reached its limit, as a recursion does that overflows the stack, from
 * taking over the campaign. Such crashes all have different traces, and the runs that come near
 * each cost as much time as thousands of others. */
#ifndef MOBFUZZ_FEEDBACK_OVERFLOWS_H
#define MOBFUZZ_FEEDBACK_OVERFLOWS_H

#include <stdbool.h>
#include <stdint.h>

#include "base/hash_set.h"
#include "base/run.h"
#include "base/time_share.h"

struct overflows {
    unsigned objective;          /* the one that has a limit */
    uint64_t full;               /* a crash with this value is an overflow */
    double least;                /* the least value of any entry */
    struct hash_set saved;       /* a site's first, second, ... overflow */
    struct time_share near_runs; /* since the first overflow */
};

struct overflows overflows_start(void);
void overflows_free(struct overflows *overflows);

bool overflows_is_one(const struct overflows *overflows, const struct run_result *result);

/* Overflows are told apart by their site, and a few are enough for each. */
bool overflows_wants(const struct overflows *overflows, const struct run_result *result);
void overflows_remember(struct overflows *overflows, const struct run_result *result);

/* True once there has been an overflow, for values that are slow on their way to another. */
bool overflows_is_near(const struct overflows *overflows, const struct objective_values *values);

#endif
