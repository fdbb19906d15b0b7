/* Durations come from the monotonic clock. Unix time is only for what people and scripts read. */
#ifndef MOBFUZZ_BASE_CLOCK_H
#define MOBFUZZ_BASE_CLOCK_H

#include "protocol/nanoseconds.h"

static inline uint64_t clock_now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * NS_PER_SECOND + (uint64_t)now.tv_nsec;
}

static inline uint64_t clock_now_ms(void)
{
    return clock_now_ns() / NS_PER_MS;
}

static inline uint64_t clock_unix_seconds(void)
{
    return (uint64_t)time(NULL);
}

#endif
