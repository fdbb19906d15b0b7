/* The one way to say that some work may take at most so much of the time. Add what it takes to
 * spent_ns, and ask before doing more. */
#ifndef MOBFUZZ_BASE_TIME_SHARE_H
#define MOBFUZZ_BASE_TIME_SHARE_H

#include <stdbool.h>
#include <stdint.h>

struct time_share {
    double percent;
    uint64_t advance_ns; /* granted from the start, so that the first few need not wait */
    uint64_t spent_ns;
};

static inline bool time_share_allows(const struct time_share *share, uint64_t elapsed_ns)
{
    uint64_t one_percent_ns = elapsed_ns / 100;
    return share->spent_ns <=
           share->advance_ns + (uint64_t)((double)one_percent_ns * share->percent);
}

#endif
