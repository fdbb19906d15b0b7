/* Durations come from the monotonic clock. Unix time is only for what people and scripts read. */
#ifndef MOBFUZZ_BASE_CLOCK_H
#define MOBFUZZ_BASE_CLOCK_H

#include <stdint.h>
#include <time.h>

#define NS_PER_US     UINT64_C(1000)
#define NS_PER_MS     UINT64_C(1000000)
#define NS_PER_SECOND UINT64_C(1000000000)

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

static inline struct timespec timespec_from_ns(uint64_t ns)
{
    return (struct timespec){ .tv_sec = (time_t)(ns / NS_PER_SECOND),
                              .tv_nsec = (long)(ns % NS_PER_SECOND) };
}

#endif
