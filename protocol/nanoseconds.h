/* The unit of every time that the fuzzer and a target exchange. */
#ifndef MOBFUZZ_PROTOCOL_NANOSECONDS_H
#define MOBFUZZ_PROTOCOL_NANOSECONDS_H

#include <stdint.h>
#include <time.h>

#define NS_PER_US     UINT64_C(1000)
#define NS_PER_MS     UINT64_C(1000000)
#define NS_PER_SECOND UINT64_C(1000000000)

static inline struct timespec timespec_from_ns(uint64_t ns)
{
    return (struct timespec){ .tv_sec = (time_t)(ns / NS_PER_SECOND),
                              .tv_nsec = (long)(ns % NS_PER_SECOND) };
}

#endif
