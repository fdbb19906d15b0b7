#include "executor/backend_exec.h"

#include "base/clock.h"
#include "base/stop.h"
#include "config.h"
#include "executor/process.h"
#include "executor/run_watch.h"
#include "protocol/syscall.h"

static enum attempt start_and_wait(struct target *target, struct batch *batch, struct error *err)
{
    const struct run *run = &batch->runs[batch->done];
    struct channel *channel = target->memory.channel;
    channel->request.mode = MODE_EXEC;
    if (!target->config.input_is_external &&
        !input_place_write(&target->place, run->input, run->size, err))
        return ATTEMPT_FAILED;

    struct process process;
    stderr_log_rewind(&target->stderr_log);
    target_begin_logging(target, batch);
    uint64_t started_ns = clock_now_ns();
    if (!process_start(&process, target, false, stderr_log_fd(&target->stderr_log), err))
        return ATTEMPT_FAILED;
    struct run_watch watch = run_watch_begin(process.id, &target->stderr_log, batch->timeout_ms,
                                             channel->request.resident_limit_bytes);
    while (!process_await_end(&process, run_watch_next_look_ns(&watch)) &&
           run_watch_goes_on(&watch))
        continue;
    struct record record = { .timed_out = watch.is_late,
                             .out_of_memory = watch.is_greedy,
                             .fresh = true,
                             .duration_ns = clock_now_ns() - started_ns };

    int kill_signal = target->config.kill_signal;
    if (watch.is_late && kill_signal && signal_process(process.id, kill_signal))
        process_await_end(&process, deadline_after(clock_now_ns(), KILL_GRACE_MS));
    record.wait_status = process_end(&process);
    target_end_logging(target);
    if (watch.is_late && stop_requested())
        return ATTEMPT_DONE;
    if (!target_channel_is_intact(target)) {
        target_wipe_channel(target);
        batch_pass_over(batch);
        return ATTEMPT_DONE;
    }

    struct maps maps = channel->response.attached
                           ? maps_of_channel(channel, target->afl_map.use_avx2)
                           : target->afl_map;
    target_accept_maps(target, &maps, record, batch);
    return ATTEMPT_DONE;
}

/* The runtime attaches before any of the program's own code runs. Another compiler's shows itself
 * only by its edges. */
static bool has_failed_to_start(const struct target *target, const struct run_result *result)
{
    return result->outcome == OUTCOME_CRASH && !result->lost_server && result->edges.count == 0 &&
           !target->memory.channel->response.attached && target->program.is_instrumented &&
           !target->config.uninstrumented && !target->config.input_is_external;
}

enum attempt exec_run_one(struct target *target, struct batch *batch, struct error *err)
{
    size_t index = batch->done;
    size_t deaths = target->deaths.count;
    for (unsigned attempts = 1;; attempts++) {
        enum attempt attempt = start_and_wait(target, batch, err);
        const struct run_result *result = &batch->runs[index].result;
        if (batch->done == index || attempts == START_ATTEMPTS ||
            !has_failed_to_start(target, result)) {
            target_note_false_starts(target, attempts < START_ATTEMPTS ? attempts - 1 : 0);
            return attempt;
        }
        batch->done = index;
        target->deaths.count = target->deaths.done = deaths;
    }
}
