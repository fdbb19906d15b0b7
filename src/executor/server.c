#include "executor/server.h"

#include "base/clock.h"
#include "base/stop.h"
#include "config.h"
#include "executor/diagnosis.h"
#include "protocol/resident.h"

/* Deaths of the server in a row, with no run between them, before the executor gives up. */
#define SERVER_MAX_DEATHS 16

static enum attempt try_start(struct server *server, struct error *err)
{
    struct target *target = server->target;
    channel_prepare(target->memory.channel);
    if (!input_place_write(&target->place, NULL, 0, err) ||
        !process_start(&server->process, target, true, target->stderr_log.fd, err))
        return ATTEMPT_FAILED;

    uint32_t timeout_ms = target->config.start_timeout_ms;
    uint64_t deadline_ns =
        deadline_after(clock_now_ns(), timeout_ms ? timeout_ms : START_TIMEOUT_MS);
    uint32_t hello = 0;
    if (!afl_read_word(server, &hello, deadline_ns))
        return ATTEMPT_SERVER_LOST;
    server->has_our_runtime = hello == CHANNEL_VERSION;
    if (!server->has_our_runtime)
        return afl_shake_hands(server, hello, deadline_ns, err);
    uint64_t hello_ns = clock_now_ns();
    enum attempt attempt = channel_await_ready(server, deadline_ns);
    server->set_up_ns = clock_now_ns() - hello_ns;
    return attempt;
}

bool server_start(struct server *server, struct error *err)
{
    struct target *target = server->target;
    for (unsigned attempts = 1;; attempts++) {
        enum attempt attempt = try_start(server, err);
        if (attempt == ATTEMPT_DONE) {
            target_note_false_starts(target, attempts - 1);
            process_tree_settle(&target->reaper.leftovers->tree);
            return true;
        }

        /* Its pipe closes a moment before it can be waited for. */
        bool has_ended =
            attempt == ATTEMPT_SERVER_LOST &&
            process_await_end(&server->process, deadline_after(clock_now_ns(), KILL_GRACE_MS));
        int wait_status = process_end(&server->process);
        if (attempt == ATTEMPT_FAILED)
            return false;
        if (stop_requested())
            return error_set(err, "Interrupted", "a signal came while the target was starting");
        if (!has_ended || attempts == START_ATTEMPTS || !target->program.is_instrumented) {
            diagnose_failed_start(target, has_ended, wait_status, err);
            return false;
        }
    }
}

bool server_has_threads(const struct server *server)
{
    return server->has_our_runtime
               ? server->target->memory.channel->response.has_threads
               : !server->target->program.qemu_path && has_several_threads(server->process.id);
}

void server_stop(struct server *server)
{
    if (server->process.id && server->has_our_runtime)
        channel_dismiss(server);
    if (server->process.id)
        process_tree_kill_all(server->process.tree);
    process_end(&server->process);

    /* The runtime may have written the file, or put another in its place. */
    if (server->target->place.file.path)
        input_file_close(&server->target->place.file);
}

static enum attempt attempt_runs(struct server *server, enum request_mode mode, struct batch *batch,
                                 uint64_t slice_end_ns, struct error *err)
{
    if (!server->process.id && !server_start(server, err))
        return stop_requested() ? ATTEMPT_DONE : ATTEMPT_FAILED;
    size_t done_before = batch->done;
    enum attempt attempt = server->has_our_runtime
                               ? channel_run_some(server, mode, batch, slice_end_ns, err)
                               : afl_run_one(server, mode == MODE_FORK, batch, err);
    if (batch->done > done_before)
        server->deaths_in_a_row = 0;
    return attempt;
}

/* Many deadly inputs may come in a row. The program is given up only if the empty one is deadly
 * too. */
static bool is_worth_going_on(struct server *server, uint32_t timeout_ms, struct error *err)
{
    struct batch probe = { .timeout_ms = timeout_ms, .is_check = true };
    batch_add(&probe, NULL, 0, 0);
    enum attempt attempt = attempt_runs(server, MODE_FORK, &probe, 0, err);
    batch_free(&probe);
    if (attempt != ATTEMPT_SERVER_LOST)
        return attempt == ATTEMPT_DONE;
    error_set(err, "Unable to communicate with fork server",
              "the fork server of %s was lost %d times in a row", server->target->program.path,
              SERVER_MAX_DEATHS);
    return error_remedy(err, "see whether the program kills its parent or writes to memory at "
                             "random, or the system is out of memory or processes");
}

/* An input that has killed two servers is not run again. One that has killed one may not do it
 * twice, and is kept in case. */
static bool survive_loss(struct server *server, struct batch *batch, struct error *err)
{
    struct target *target = server->target;
    server_stop(server);
    if (!target_channel_is_intact(target)) {
        target_wipe_channel(target);
        server->suspect_runs = batch->count - batch->done;
    } else if (batch->done < batch->count) {
        batch_pass_over(batch);
        target_keep_death(target, &batch->runs[--batch->done]);
    }
    target->status.restarts++;
    if (++server->deaths_in_a_row % 2 == 0 && batch->done < batch->count)
        batch_pass_over(batch);
    return server->deaths_in_a_row < SERVER_MAX_DEATHS ||
           is_worth_going_on(server, batch->timeout_ms, err);
}

bool server_run_some(struct server *server, enum request_mode mode, struct batch *batch,
                     uint64_t slice_end_ns, struct error *err)
{
    if (server->suspect_runs > 0) {
        server->suspect_runs--;
        slice_end_ns = 0;
    }
    enum attempt attempt = attempt_runs(server, mode, batch, slice_end_ns, err);
    if (attempt == ATTEMPT_SERVER_LOST)
        return stop_requested() || survive_loss(server, batch, err);
    return attempt == ATTEMPT_DONE;
}
