/* A budget of "at most N% of the time". */
#ifndef MOBFUZZ_BASE_TIME_SHARE_H
#define MOBFUZZ_BASE_TIME_SHARE_H

#include <stdbool.h>
#include <stdint.h>

struct time_share {
    double percent;
    uint64_t advance_ns; /* may be spent before any time has passed */
    uint64_t spent_ns;
};

static inline bool time_share_allows(const struct time_share *share, uint64_t elapsed_ns)
{
    return share->spent_ns <=
           share->advance_ns + (uint64_t)(share->percent / 100 * (double)elapsed_ns);
}

#endif
