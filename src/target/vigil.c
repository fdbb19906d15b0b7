#include "target/vigil.h"

#include "base/clock.h"
#include "base/numbers.h"
#include "base/stop.h"
#include "config.h"
#include "llvm_mode/common/resident.h"
#include "target/process.h"

struct vigil vigil_begin(pid_t id, uint32_t timeout_ms, uint64_t resident_limit_bytes)
{
    uint64_t now_ns = clock_now_ns();
    return (struct vigil){ .id = id,
                           .timeout_ms = timeout_ms,
                           .resident_limit_bytes = resident_limit_bytes,
                           .deadline_ns = deadline_after(now_ns, timeout_ms),
                           .last_look_ns = now_ns };
}

uint64_t vigil_next_look_ns(const struct vigil *vigil)
{
    return MIN(vigil->deadline_ns, vigil->last_look_ns + SERVER_TICK_MS * NS_PER_MS);
}

bool vigil_goes_on(struct vigil *vigil)
{
    /* We were suspended, so the run probably was too, and gets its time again. */
    uint64_t now_ns = clock_now_ns();
    if (now_ns - vigil->last_look_ns > SERVER_SUSPENDED_MS * NS_PER_MS)
        vigil->deadline_ns = deadline_after(now_ns, vigil->timeout_ms);
    vigil->last_look_ns = now_ns;

    vigil->is_late = now_ns >= vigil->deadline_ns || stop_requested();
    vigil->is_greedy = !vigil->is_late && vigil->resident_limit_bytes &&
                       resident_bytes(vigil->id) > vigil->resident_limit_bytes;
    return !vigil->is_late && !vigil->is_greedy;
}
