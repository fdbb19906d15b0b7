#include "executor/executor.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "base/stop.h"
#include "config.h"
#include "executor/audit.h"
#include "executor/backend_exec.h"
#include "executor/diagnosis.h"
#include "executor/server.h"

/* Processes that runs have left are looked for this often, or less often if that takes more than
 * one part in the factor of the time. With too many under one harness, that is started again. */
#define ORPHAN_SCAN_MS          1000
#define ORPHAN_SCAN_REST_FACTOR 500
#define TREE_MAX_NEWCOMERS      256u

/* The input stays in memory unless a real file reaches this much more of the program. Paths differ
 * in length and in characters, which alone moves a few edges. */
#define INPUT_FILE_TOLERANCE_PERCENT 10

const char *const executor_kind_names[EXECUTOR_KIND_COUNT + 1] = {
    [EXECUTOR_AUTO] = "auto", [EXECUTOR_RESET] = "reset", [EXECUTOR_PERSISTENT] = "persistent",
    [EXECUTOR_FORK] = "fork", [EXECUTOR_EXEC] = "exec",
};

struct executor {
    struct target target;
    struct server server;
    struct audit audit;
    struct executor_status status;
    uint64_t next_scan_ns;
    bool is_known_to_load;
    bool has_told_of_idle_death;
};

static bool wants_server(const struct target *target)
{
    const struct target_config *config = &target->config;
    if (config->may_be_plain && !target->program.is_instrumented && !config->qemu)
        return false;
    return config->executor != EXECUTOR_EXEC && !config->no_fork_server &&
           !config->input_is_external && (!config->uninstrumented || config->dumb_fork_server);
}

static void choose_kind(struct executor *executor)
{
    struct executor_status *status = &executor->status;
    enum executor_kind wanted = executor->target.config.executor;
    bool can_persist = executor->target.program.is_persistent;
    bool can_reset = executor->server.has_our_runtime;

    status->kind = can_persist ? EXECUTOR_PERSISTENT : can_reset ? EXECUTOR_RESET : EXECUTOR_FORK;
    if (wanted == EXECUTOR_FORK || (wanted == EXECUTOR_RESET && can_reset))
        status->kind = wanted;
    else if (wanted == EXECUTOR_PERSISTENT && !can_persist)
        status->reason = "the program has no __AFL_LOOP";
    else if (wanted == EXECUTOR_RESET || status->kind == EXECUTOR_FORK)
        status->reason = executor->target.program.knows_channel
                             ? "the program was built by another version of MobFuzz"
                             : "the program was not built by our compilers";

    if (!can_reset && executor->target.program.knows_channel &&
        !executor->target.config.uninstrumented)
        log_warning("%s was built by another version of MobFuzz. Rebuild it for full speed.",
                    status->program_path);
    else if (wanted != EXECUTOR_AUTO && wanted != status->kind)
        log_warning("Using the %s executor: %s.", executor_kind_names[status->kind],
                    status->reason);
}

/* AFL++'s runtime tells the size of its map only in the handshake. */
static void learn_map_size(struct executor *executor)
{
    struct target *target = &executor->target;
    if (!target->program.has_sized_map || target->config.uninstrumented)
        return;

    /* The handshake must not consume an external input, so it gets a target of its own. */
    struct target_config config = { .argv = target->config.argv,
                                    .preload = target->config.preload };
    struct target probe;
    struct server server = { 0 };
    struct error ignored;
    if (target_open(&probe, &config, &ignored) && server_start(&server, &probe, &ignored))
        target->afl_map.edge_count = probe.afl_map.edge_count;
    server_free(&server, &probe);
    target_close(&probe);
}

static void update_status(struct executor *executor)
{
    struct executor_status *status = &executor->status;
    const struct target *target = &executor->target;
    struct channel *channel = target->memory.channel;
    status->has_counters |= channel->response.attached && !target->config.uninstrumented;

    struct maps maps = status->has_counters ? maps_of_channel(channel, false) : target->afl_map;
    uint32_t edges = (maps.edge_count + MAP_BLOCK_BYTES - 1) / MAP_BLOCK_BYTES * MAP_BLOCK_BYTES;
    status->map_edges = MAX(status->map_edges, edges);
    status->map_sites = MAX(status->map_sites, maps.site_count);
    status->restarts = executor->server.restarts + target->false_starts;
    status->tokens = executor->server.afl.tokens;
    status->tokens_size = executor->server.afl.tokens_size;
}

/* If the program has threads by then, the server starts before them instead. */
static bool start_server(struct server *server, struct target *target, struct error *err)
{
    if (!server_start(server, target, err))
        return false;
    if (!server_has_threads(server, target))
        return true;

    if (server->has_our_runtime && !target->config.force_deferred) {
        server_stop(server, target);
        target->memory.channel->request.serves_early = true;
        if (!server_start(server, target, err))
            return false;
        if (!server_has_threads(server, target)) {
            log_warning("The program starts threads before its fork server, and a fork would lose "
                        "them. So each new process repeats its set-up, which may be slower.");
            return true;
        }
        server_stop(server, target);
        target->memory.channel->request.serves_early = false;
    }
    log_warning(
        "The program starts threads before its fork server, and its runs lack them. If it "
        "waits for one, it will seem to hang: start them later, set AFL_DRIVER_DONT_DEFER=1 "
        "for a harness, or use --executor exec.");
    return server->process.id || server_start(server, target, err);
}

struct executor *executor_start(const struct target_config *config, struct error *err)
{
    struct executor *executor = memory_alloc(1, sizeof *executor);
    struct target *target = &executor->target;
    if (!target_open(target, config, err) ||
        (wants_server(target) && !start_server(&executor->server, target, err))) {
        executor_stop(executor);
        return NULL;
    }

    executor->status = (struct executor_status){ .kind = EXECUTOR_EXEC,
                                                 .reason = "",
                                                 .program_path = target->program.path,
                                                 .program_hash = target->program.file_hash,
                                                 .is_persistent = target->program.is_persistent,
                                                 .is_deferred = target->program.is_deferred,
                                                 .has_sanitizer = target->program.has_sanitizer };
    if (wants_server(target)) {
        choose_kind(executor);
        update_status(executor);
    } else {
        learn_map_size(executor);
    }
    return executor;
}

void executor_stop(struct executor *executor)
{
    if (!executor)
        return;
    server_free(&executor->server, &executor->target);
    target_close(&executor->target);
    free(executor);
}

const struct executor_status *executor_status(const struct executor *executor)
{
    return &executor->status;
}

struct seen *executor_seen(struct executor *executor)
{
    return &executor->target.memory.channel->request.seen;
}

struct objective_names executor_declared_objectives(const struct executor *executor)
{
    return executor->target.memory.channel->response.declared;
}

void executor_pursue(struct executor *executor, const struct objective_names *names)
{
    executor->target.memory.channel->request.pursued = *names;
}

struct batch *executor_deaths(struct executor *executor)
{
    return &executor->target.deaths;
}

void executor_restart(struct executor *executor)
{
    server_stop(&executor->server, &executor->target);
}

/* Runs may leave processes behind, which over a week would fill the machine. */
static void scan_for_orphans(struct executor *executor)
{
    uint64_t started_ns = clock_now_ns();
    if (started_ns < executor->next_scan_ns)
        return;
    struct orphan_scan scan = process_tree_kill_orphans(&executor->target.reaper.leftovers->tree);
    bool is_crowded = scan.newcomers - scan.orphans > TREE_MAX_NEWCOMERS;
    if (is_crowded)
        executor_restart(executor);

    uint64_t now_ns = clock_now_ns();
    uint64_t rest_ns =
        MAX(ORPHAN_SCAN_MS * NS_PER_MS, (now_ns - started_ns) * ORPHAN_SCAN_REST_FACTOR);
    executor->next_scan_ns =
        now_ns + (is_crowded || scan.orphans > 0 ? EXECUTOR_SLICE_MS * NS_PER_MS : rest_ns);
}

/* The runs from first on are made again if they are in doubt, but their deaths are kept. */
static void move_to_fork(struct executor *executor, struct batch *batch, size_t first)
{
    executor->status.kind = EXECUTOR_FORK;
    executor->status.reason = executor->audit.objection;
    log_warning("Moving to the fork executor: %s.", executor->status.reason);
    executor_restart(executor);
    while (executor->audit.doubts_results && batch->done > first)
        if (batch->runs[--batch->done].result.outcome == OUTCOME_CRASH)
            target_keep_death(&executor->target, &batch->runs[batch->done]);
}

static bool run_in_worker(struct executor *executor, enum request_mode mode, struct batch *batch,
                          uint64_t slice_end_ns, struct error *err)
{
    struct server *server = &executor->server;
    struct target *target = &executor->target;
    size_t first = batch->done;
    if (!server_run_some(server, target, mode, batch, slice_end_ns, err))
        return false;
    if (mode == MODE_PERSISTENT)
        audit_find_obstacle(&executor->audit, target, mode);
    else if (!audit_runs(&executor->audit, server, target, batch, first, err))
        return false;
    if (*executor->audit.objection)
        move_to_fork(executor, batch, first);
    return true;
}

/* With no server to say hello, a program that cannot be loaded would seem to pass every input. */
static bool run_under_exec(struct executor *executor, struct batch *batch, struct error *err)
{
    const struct run *run = &batch->runs[batch->done];
    if (exec_run_one(&executor->target, batch, err) != ATTEMPT_DONE)
        return false;
    executor->is_known_to_load =
        executor->is_known_to_load ||
        !diagnose_failed_load(&executor->target, run->result.exit_code, err);
    return executor->is_known_to_load;
}

static bool run_next(struct executor *executor, struct batch *batch, uint64_t slice_end_ns,
                     struct error *err)
{
    enum executor_kind kind = executor->status.kind;
    if (kind == EXECUTOR_EXEC)
        return run_under_exec(executor, batch, err);
    if (kind == EXECUTOR_RESET && !batch->fresh)
        return run_in_worker(executor, MODE_RESET, batch, slice_end_ns, err);

    /* Another compiler's server may persist with no signature, as python-afl's does. */
    bool must_fork = batch->fresh || executor->target.config.executor == EXECUTOR_FORK ||
                     (kind == EXECUTOR_FORK && executor->server.has_our_runtime);
    return must_fork ? server_run_some(&executor->server, &executor->target, MODE_FORK, batch,
                                       slice_end_ns, err)
                     : run_in_worker(executor, MODE_PERSISTENT, batch, slice_end_ns, err);
}

/* A program that limits the size of its files dies of writing to ours, as it would not of writing
 * to a terminal. */
static void give_up_log_if_deadly(struct executor *executor, struct batch *batch)
{
    struct target *target = &executor->target;
    if (!target->stderr_log.fd || batch->runs[batch->done - 1].result.signal != SIGXFSZ)
        return;
    log_warning("The program limits the size of files, so the stderr of its crashes is not kept.");
    executor_restart(executor);
    stderr_log_close(&target->stderr_log);
    target->memory.channel->request.stderr_log = 0;
    batch->done--;
}

static void tell_of_idle_death(struct executor *executor)
{
    int number = executor->target.memory.channel->response.idle_signal;
    if (!number || executor->has_told_of_idle_death)
        return;
    executor->has_told_of_idle_death = true;
    log_warning("The program died of signal %d (%s) between inputs or after its loop, so there is "
                "no input to save. --executor fork gives each input the whole process.",
                number, strsignal(number));
}

bool executor_run_some(struct executor *executor, struct batch *batch, struct error *err)
{
    uint64_t slice_end_ns = clock_now_ns() + EXECUTOR_SLICE_MS * NS_PER_MS;
    size_t first = batch->done;
    while (batch->done < batch->count && !stop_requested() &&
           (batch->done == first || clock_now_ns() < slice_end_ns)) {
        if (!run_next(executor, batch, slice_end_ns, err))
            return false;
        if (batch->done > first)
            give_up_log_if_deadly(executor, batch);
    }
    stderr_log_trim(&executor->target.stderr_log);
    tell_of_idle_death(executor);
    update_status(executor);
    scan_for_orphans(executor);
    return true;
}

bool executor_run(struct executor *executor, struct batch *batch, struct error *err)
{
    while (batch->done < batch->count && !stop_requested())
        if (!executor_run_some(executor, batch, err))
            return false;
    return true;
}

static bool move_input(struct executor *executor, bool on_disk, struct error *err)
{
    executor_restart(executor);
    return target_move_input(&executor->target, on_disk, err);
}

static bool does_more(const struct run_result *on_disk, const struct run_result *in_memory)
{
    return on_disk->outcome == OUTCOME_OK &&
           ((on_disk->exit_code == 0 && in_memory->exit_code != 0) ||
            on_disk->edges.count * UINT64_C(100) >
                in_memory->edges.count * (UINT64_C(100) + INPUT_FILE_TOLERANCE_PERCENT));
}

bool executor_check_input_file(struct executor *executor, const uint8_t *input, size_t size,
                               uint32_t timeout_ms, struct error *err)
{
    const struct input_place *place = &executor->target.place;
    if (!place->is_in_memory || place->file.stdin_fd >= 0)
        return true;

    struct batch batch = { .timeout_ms = timeout_ms, .fresh = true, .is_check = true };
    batch_add(&batch, input, size, RUN_WANT_TRACE);
    bool is_ok = executor_run(executor, &batch, err) && move_input(executor, true, err);
    batch_add(&batch, input, size, RUN_WANT_TRACE);
    is_ok = is_ok && executor_run(executor, &batch, err);

    if (is_ok && batch.done == 2 && does_more(&batch.runs[1].result, &batch.runs[0].result))
        log_warning("The input goes to %s: the target does less with a file in memory.",
                    place->path);
    else
        is_ok = is_ok && move_input(executor, false, err);
    batch_free(&batch);
    return is_ok;
}

void executor_add_stderr(struct executor *executor, const uint8_t *input, size_t size,
                         struct error *err)
{
    executor_restart(executor);
    diagnose_stderr(&executor->target, input, size, err);

    /* That run's counters belong to no batch. */
    struct maps maps = maps_of_channel(executor->target.memory.channel, false);
    maps_clear(&maps);
    maps_clear(&executor->target.afl_map);
}
