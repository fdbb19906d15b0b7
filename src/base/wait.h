/* Waiting for a descriptor, until a deadline on the monotonic clock or a stop signal. */
#ifndef MOBFUZZ_BASE_WAIT_H
#define MOBFUZZ_BASE_WAIT_H

#include <stdbool.h>
#include <stdint.h>

#include "base/clock.h"

#define NO_DEADLINE UINT64_MAX

/* A timeout of 0 is none. */
static inline uint64_t deadline_after(uint64_t start_ns, uint32_t timeout_ms)
{
    return timeout_ms ? start_ns + timeout_ms * NS_PER_MS : NO_DEADLINE;
}

/* True if fd can be read by the deadline. Gives up early on stop_requested(). */
bool await_readable(int fd, uint64_t deadline_ns);

#endif
