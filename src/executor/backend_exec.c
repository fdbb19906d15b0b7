/* The exec back end: a new process for every run. */
#include "base/clock.h"
#include "base/stop.h"
#include "config.h"
#include "executor/backend.h"
#include "executor/diagnosis.h"
#include "executor/run_watch.h"
#include "executor/server.h"
#include "protocol/resident.h"
#include "protocol/syscall.h"

/* AFL++'s runtime tells the size of its map only in the handshake. */
static enum attempt learn_map_size(struct target *target, struct error *err)
{
    (void)err;
    if (!target->program.has_sized_map || target->config.uninstrumented)
        return ATTEMPT_DONE;

    /* The handshake must not consume an external input, so it gets a target of its own. */
    struct target_config config = { .argv = target->config.argv,
                                    .preload = target->config.preload };
    struct target probe;
    struct server server = { .target = &probe };
    struct error ignored;
    if (target_open(&probe, &config, &ignored) && server_start(&server, &ignored))
        target->afl_map.edge_count = probe.afl_map.edge_count;
    server_stop(&server);
    target_close(&probe);
    return ATTEMPT_DONE;
}

static bool start_and_wait(struct target *target, struct batch *batch, struct error *err)
{
    const struct run *run = &batch->runs[batch->done];
    struct channel *channel = target->memory.channel;
    channel->request.mode = MODE_EXEC;
    if (!target->config.input_is_external &&
        !input_place_write(&target->place, run->input, run->size, err))
        return false;

    struct process process;
    stderr_log_rewind(&target->stderr_log);
    target_begin_logging(target, batch);
    uint64_t started_ns = clock_now_ns();
    if (!process_start(&process, target, false, target->stderr_log.fd, err))
        return false;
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
    channel->response.is_log_full = has_reached_file_limit(process.id, target->stderr_log.fd);
    record.wait_status = process_end(&process);
    target_end_logging(target);
    if (watch.is_late && stop_requested())
        return true;
    if (!target_channel_is_intact(target)) {
        target_wipe_channel(target);
        batch_pass_over(batch);
        return true;
    }

    struct maps maps = channel->response.attached
                           ? maps_of_channel(channel, target->afl_map.use_avx2)
                           : target->afl_map;
    target_accept_maps(target, &maps, record, batch);
    return true;
}

/* The runtime attaches before any of the program's own code runs. Another compiler's shows itself
 * only by its edges. */
static bool has_failed_to_start(const struct target *target, const struct run_result *result)
{
    return result->outcome == OUTCOME_CRASH && !result->lost_server && result->edges.count == 0 &&
           !target->memory.channel->response.attached && target->program.is_instrumented &&
           !target->config.uninstrumented && !target->config.input_is_external;
}

/* A process that dies before its runtime has started has not seen the input, so another is started.
 * With no server to say hello, a program that cannot be loaded would seem to pass every input. */
static bool run_one(struct target *target, struct batch *batch, uint64_t slice_end_ns,
                    struct error *err)
{
    (void)slice_end_ns;
    size_t index = batch->done;
    size_t deaths = target->deaths.count;
    const struct run_result *result = &batch->runs[index].result;
    for (unsigned attempts = 1;; attempts++) {
        bool ok = start_and_wait(target, batch, err);
        if (batch->done == index || attempts == START_ATTEMPTS ||
            !has_failed_to_start(target, result)) {
            target_note_false_starts(target, attempts < START_ATTEMPTS ? attempts - 1 : 0);
            return ok && !diagnose_failed_load(target, result->exit_code, err);
        }
        batch->done = index;
        target->deaths.count = target->deaths.done = deaths;
    }
}

const struct backend exec_backend = { .start = learn_map_size, .run_some = run_one };
