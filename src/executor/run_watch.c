#include "executor/run_watch.h"

#include "base/clock.h"
#include "base/numbers.h"
#include "base/stop.h"
#include "base/wait.h"
#include "config.h"
#include "protocol/channel.h"
#include "protocol/resident.h"

struct run_watch run_watch_begin(pid_t id, const struct stderr_log *stderr_log, uint32_t timeout_ms,
                                 uint64_t resident_limit_bytes)
{
    uint64_t now_ns = clock_now_ns();
    return (struct run_watch){ .id = id,
                               .stderr_log = stderr_log,
                               .timeout_ms = timeout_ms,
                               .resident_limit_bytes = resident_limit_bytes,
                               .deadline_ns = deadline_after(now_ns, timeout_ms),
                               .last_look_ns = now_ns };
}

uint64_t run_watch_next_look_ns(const struct run_watch *watch)
{
    return MIN(watch->deadline_ns, watch->last_look_ns + SERVER_TICK_MS * NS_PER_MS);
}

bool run_watch_goes_on(struct run_watch *watch)
{
    /* We were suspended, so the run probably was too, and gets its time again. */
    uint64_t now_ns = clock_now_ns();
    if (now_ns - watch->last_look_ns > SERVER_SUSPENDED_MS * NS_PER_MS)
        watch->deadline_ns = deadline_after(now_ns, watch->timeout_ms);
    watch->last_look_ns = now_ns;

    stderr_log_trim(watch->stderr_log);
    watch->is_late = now_ns >= watch->deadline_ns || stop_requested();
    watch->is_greedy = !watch->is_late && watch->resident_limit_bytes &&
                       resident_bytes(watch->id) > watch->resident_limit_bytes;
    return !watch->is_late && !watch->is_greedy;
}
