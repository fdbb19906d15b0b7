/* The back ends that go through a fork server:
 *
 *   reset       an unmodified program, restored in place between runs
 *   persistent  an __AFL_LOOP or libFuzzer harness
 *   fork        a new child of the server for every run
 *
 * They share their state, so the first two can hand over to fork when the audit objects. */
#include "base/clock.h"
#include "base/log.h"
#include "base/memory.h"
#include "executor/audit.h"
#include "executor/backend.h"
#include "executor/early_start.h"

/* A tenth of the time for which reset rests. */
#define CHEAP_RESTART_MS 1000

struct state {
    struct server server;
    struct audit audit;
};

static struct server *server_of(const struct target *target)
{
    return &((struct state *)target->backend_state)->server;
}

static bool wants_server(const struct target *target)
{
    const struct target_config *config = &target->config;
    if (config->may_be_plain && !target->program.is_instrumented && !target->program.qemu_path)
        return false;
    return config->executor != EXECUTOR_EXEC && !config->no_fork_server &&
           !config->input_is_external && (!config->uninstrumented || config->dumb_fork_server);
}

static enum attempt start_fork(struct target *target, struct error *err)
{
    if (!wants_server(target))
        return ATTEMPT_DECLINED;
    if (target->backend_state)
        return ATTEMPT_DONE;
    target->backend_state = memory_alloc(1, sizeof(struct state));
    server_of(target)->target = target;
    if (!early_start_choose(server_of(target), err))
        return ATTEMPT_FAILED;
    target_update_status(target);
    if (!server_of(target)->has_our_runtime && target->program.knows_channel &&
        !target->config.uninstrumented) {
        log_warning("%s was built by another version of MobFuzz. Until you rebuild it, it runs "
                    "more slowly and only speed and coverage are measured.",
                    target->program.path);
        target->has_told_of_choice = true;
    }
    return ATTEMPT_DONE;
}

static enum attempt start_reset(struct target *target, struct error *err)
{
    /* A harness's own loop is faster. */
    if (target->program.is_persistent && target->config.executor != EXECUTOR_RESET)
        return ATTEMPT_DECLINED;
    enum attempt attempt = start_fork(target, err);
    if (attempt != ATTEMPT_DONE || server_of(target)->has_our_runtime)
        return attempt;
    return backend_decline(target, target->program.knows_channel
                                       ? "the program was built by another version of MobFuzz"
                                       : "the program was not built by our compilers");
}

static enum attempt start_persistent(struct target *target, struct error *err)
{
    if (wants_server(target) && !target->program.is_persistent)
        return backend_decline(target, "the program has no __AFL_LOOP");
    return start_fork(target, err);
}

static void stop(struct target *target)
{
    struct state *state = target->backend_state;
    server_stop(&state->server);
    batch_free(&state->audit.reference); /* the audit takes another if it needs one */
}

/* The runs from first on are made again if they are in doubt, but their deaths are kept. */
static void move_to_fork(struct target *target, const struct audit *audit, struct batch *batch,
                         size_t first)
{
    target->status.kind = EXECUTOR_FORK;
    target->status.reason = audit->objection;
    log_warning("Moving to the fork executor: %s.", audit->objection);
    stop(target);
    while (audit->doubts_results && batch->done > first)
        if (batch->runs[--batch->done].result.outcome == OUTCOME_CRASH)
            target_keep_death(target, &batch->runs[batch->done]);
}

static void move_back_to_reset(struct target *target)
{
    target->status.kind = EXECUTOR_RESET;
    log_step("Moving back to the reset executor, which is now the faster.");
}

/* A sanitizer's server forks more slowly once it has been prepared for reset. */
static void refresh_after_trial(struct target *target, const struct state *state)
{
    if (target->program.has_sanitizer && pace_is_resting(&state->audit.pace, clock_now_ns()) &&
        state->server.set_up_ns <= CHEAP_RESTART_MS * NS_PER_MS)
        stop(target);
}

static enum request_mode mode_for(const struct target *target, const struct batch *batch)
{
    if (batch->fresh || target->config.executor == EXECUTOR_FORK)
        return MODE_FORK;
    const struct audit *audit = &((struct state *)target->backend_state)->audit;
    if (target->status.kind == EXECUTOR_RESET ||
        (audit->is_about_speed && !pace_is_resting(&audit->pace, clock_now_ns())))
        return MODE_RESET;

    /* Another compiler's server may persist with no signature, as python-afl's does. */
    bool must_fork = target->status.kind == EXECUTOR_FORK && server_of(target)->has_our_runtime;
    return must_fork ? MODE_FORK : MODE_PERSISTENT;
}

static bool run_some(struct target *target, struct batch *batch, uint64_t slice_end_ns,
                     struct error *err)
{
    struct state *state = target->backend_state;
    enum request_mode mode = mode_for(target, batch);
    size_t first = batch->done;
    size_t deaths = target->deaths.count;
    if (!server_run_some(&state->server, mode, batch, slice_end_ns, err) ||
        (batch->done > first && !early_start_reconsider(&state->server, batch, deaths, err)))
        return false;
    if (mode == MODE_FORK)
        return true;
    if (!audit_runs(&state->audit, &state->server, mode, batch, first, err))
        return false;
    bool was_trial = mode == MODE_RESET && target->status.kind == EXECUTOR_FORK;
    if (was_trial && !*state->audit.objection)
        move_back_to_reset(target);
    else if (was_trial && state->audit.is_about_speed)
        refresh_after_trial(target, state);
    else if (*state->audit.objection)
        move_to_fork(target, &state->audit, batch, first);
    return true;
}

const struct backend reset_backend = { start_reset, run_some, stop };
const struct backend persistent_backend = { start_persistent, run_some, stop };
const struct backend fork_backend = { start_fork, run_some, stop };
