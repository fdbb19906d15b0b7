#include "base/wait.h"

#include <poll.h>

#include "base/numbers.h"
#include "base/stop.h"
#include "config.h"

/* Waits in slices, so that a stop signal just before one is not slept through. */
static bool poll_once(int fd, uint64_t deadline_ns, uint64_t slice_ms)
{
    uint64_t now_ns = clock_now_ns();
    uint64_t left_ns = deadline_ns > now_ns ? deadline_ns - now_ns : 0;
    struct timespec timeout = timespec_from_ns(MIN(left_ns, slice_ms * NS_PER_MS));
    return ppoll(&(struct pollfd){ .fd = fd, .events = POLLIN }, 1, &timeout, NULL) > 0;
}

bool await_readable(int fd, uint64_t deadline_ns)
{
    /* The last look follows the clock's reading, as we may be suspended just before that. */
    while (!poll_once(fd, deadline_ns, EXECUTOR_SLICE_MS))
        if (stop_requested() || clock_now_ns() >= deadline_ns)
            return poll_once(fd, 0, 0);
    return true;
}
