#include "executor/probe.h"

#include "base/clock.h"
#include "base/stop.h"
#include "config.h"

struct probe probe_begin(struct server *server, uint32_t timeout_ms, struct error *err)
{
    return (struct probe){ .server = server,
                           .runs = { .timeout_ms = timeout_ms, .is_check = true },
                           .err = err };
}

struct run_result probe_run(struct probe *probe, const struct run *sample, enum request_mode mode)
{
    struct batch *runs = &probe->runs;
    batch_add(runs, sample->input, sample->size, RUN_WANT_TRACE);
    while (runs->done < runs->count && !probe->has_failed && !stop_requested()) {
        /* One long request of slow runs would pass for a stuck server. */
        uint64_t slice_end_ns = deadline_after(clock_now_ns(), EXECUTOR_SLICE_MS);
        probe->has_failed = !server_run_some(probe->server, mode, runs, slice_end_ns, probe->err);
    }
    if (runs->done < runs->count)
        return (struct run_result){ .outcome = OUTCOME_TIMEOUT };
    return runs->runs[runs->done - 1].result;
}

bool probe_end(struct probe *probe)
{
    batch_free(&probe->runs);
    return !probe->has_failed;
}
