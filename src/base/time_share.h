/* "At most N% of the time", for work that must not crowd out the rest. */
#ifndef MOBFUZZ_BASE_TIME_SHARE_H
#define MOBFUZZ_BASE_TIME_SHARE_H

#include <stdbool.h>
#include <stdint.h>

struct time_share {
    double percent;
    uint64_t advance_ns;
    uint64_t spent_ns;
};

static inline bool time_share_allows(const struct time_share *share, uint64_t elapsed_ns)
{
    return (double)share->spent_ns <=
           (double)share->advance_ns + share->percent / 100 * (double)elapsed_ns;
}

#endif
