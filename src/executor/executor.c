#include "executor/executor.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "base/stop.h"
#include "base/time_share.h"
#include "config.h"
#include "executor/backend.h"
#include "executor/diagnosis.h"
#include "executor/translation.h"

/* Processes that runs have left are looked for this often, or less often if that takes more than
 * this share of the time. With too many under one harness, that is started again. */
#define ORPHAN_SCAN_MS      1000
#define ORPHAN_SCAN_PERCENT 0.2
#define TREE_MAX_NEWCOMERS  256u

/* The input stays in memory unless a real file reaches this much more of the program. Paths differ
 * in length and in characters, which alone moves a few edges. */
#define INPUT_FILE_TOLERANCE_PERCENT 10

#define DECLARE_ROW(kind, name, row)  extern const struct backend row;
#define POINT_TO_ROW(kind, name, row) [kind] = &(row),
EXECUTOR_TABLE(DECLARE_ROW)
static const struct backend *const backends[] = { EXECUTOR_TABLE(POINT_TO_ROW) };

struct executor {
    struct target target;
    struct translation translation;
    struct executor *untouched;   /* of a translated program; started at its first crash */
    struct time_share scan_share; /* of the last orphan scan, in the time since */
    uint64_t scanned_ns;
    bool has_found_orphans;
    bool has_told_of_idle_death;
};

static const struct backend *backend_of(const struct target *target)
{
    return target->config.backend ? target->config.backend : backends[target->status.kind];
}

/* Asks the back end that is wanted, if any, and then each in turn. */
static bool choose_backend(struct target *target, struct error *err)
{
    struct executor_status *status = &target->status;
    enum executor_kind wanted = status->kind = target->config.executor;
    enum attempt attempt =
        wanted == EXECUTOR_AUTO ? ATTEMPT_DECLINED : backends[wanted]->start(target, err);
    for (enum executor_kind kind = EXECUTOR_AUTO + 1; attempt == ATTEMPT_DECLINED; kind++) {
        status->kind = kind;
        attempt = backends[kind]->start(target, err);
    }
    if (attempt == ATTEMPT_DONE && wanted != EXECUTOR_AUTO && *status->reason &&
        !target->has_told_of_choice)
        log_warning("Using the %s executor: %s.", executor_kind_names[status->kind],
                    status->reason);
    return attempt == ATTEMPT_DONE;
}

static bool start_program(struct executor *executor, const struct target_config *config,
                          struct error *err)
{
    struct target *target = &executor->target;
    if (!target_open(target, config, err))
        return false;
    translation_check_settings(config, &target->program);
    uint64_t started_ns = clock_now_ns();
    if (!choose_backend(target, err))
        return false;
    executor->translation.start_up_ms = (uint32_t)((clock_now_ns() - started_ns) / NS_PER_MS);
    if (target->status.is_translated)
        translation_listen(&executor->translation, target, NULL);
    return true;
}

struct executor *executor_start(const struct target_config *config, struct error *err)
{
    struct executor *executor = memory_alloc(1, sizeof *executor);
    struct target *target = &executor->target;
    target->config = *config;
    if (config->backend ? config->backend->start(target, err) == ATTEMPT_DONE
                        : start_program(executor, config, err))
        return executor;
    executor_stop(executor);
    return NULL;
}

void executor_stop(struct executor *executor)
{
    if (!executor)
        return;
    executor_stop(executor->untouched);
    executor_restart(executor);
    target_close(&executor->target);
    free(executor);
}

const struct executor_status *executor_status(const struct executor *executor)
{
    return &executor->target.status;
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

struct name_list executor_loaded_files(const struct executor *executor)
{
    const struct loaded_files *files = &executor->target.memory.channel->live.files;
    struct name_list paths = { 0 };
    uint32_t count = files->count;
    if (count > LOADED_FILES_MAX)
        log_warning("Only the first %u instrumented libraries are known.", LOADED_FILES_MAX);
    for (uint32_t i = 0; i < MIN(count, LOADED_FILES_MAX); i++) {
        char *path = text_format("%.*s", PATH_MAX, files->paths[i]);
        if (*path && !name_list_has(&paths, path))
            name_list_add(&paths, path);
        free(path);
    }
    return paths;
}

const struct chunk_table *executor_chunks(const struct executor *executor)
{
    return &executor->target.memory.channel->response.chunks;
}

struct batch *executor_deaths(struct executor *executor)
{
    return &executor->target.deaths;
}

void executor_restart(struct executor *executor)
{
    const struct backend *backend = backend_of(&executor->target);
    if (backend && backend->stop)
        backend->stop(&executor->target);
}

/* Runs may leave processes behind, which over a week would fill the machine. */
static void scan_for_orphans(struct executor *executor)
{
    uint64_t started_ns = clock_now_ns();
    uint64_t rest_ns = started_ns - executor->scanned_ns;
    bool is_due = executor->has_found_orphans
                      ? rest_ns >= EXECUTOR_SLICE_MS * NS_PER_MS
                      : rest_ns >= ORPHAN_SCAN_MS * NS_PER_MS &&
                            time_share_allows(&executor->scan_share, rest_ns);
    if (!is_due || !executor->target.reaper.id)
        return;
    struct orphan_scan scan = process_tree_kill_orphans(&executor->target.reaper.leftovers->tree);
    bool is_crowded = scan.newcomers - scan.orphans > TREE_MAX_NEWCOMERS;
    if (is_crowded)
        executor_restart(executor);

    executor->has_found_orphans = is_crowded || scan.orphans > 0;
    executor->scanned_ns = clock_now_ns();
    executor->scan_share = (struct time_share){ .percent = ORPHAN_SCAN_PERCENT,
                                                .spent_ns = executor->scanned_ns - started_ns };
}

/* A program that limits the size of its files may die of writing to ours, as it would not of
 * writing to a terminal. Its death may as well be its own, so that is kept, as one to confirm. */
static void give_up_log_if_deadly(struct executor *executor, struct batch *batch)
{
    struct target *target = &executor->target;
    struct run *run = &batch->runs[batch->done - 1];
    if (!target->stderr_log.fd || run->result.outcome != OUTCOME_CRASH || run->result.lost_server ||
        (run->result.signal != SIGXFSZ && !target->memory.channel->response.is_log_full))
        return;
    log_warning("The program limits the size of files, and may have died of our keeping its stderr "
                "in one. From now on the stderr of its crashes is not kept.");
    if (!batch->is_check)
        target_keep_death(target, run);
    target->deaths.runs[target->deaths.count - 1].result.fresh = false;
    executor_restart(executor);
    stderr_log_close(&target->stderr_log);
    target->memory.channel->request.stderr_log = 0;
    batch->done--;
}

/* Its report has been shown, so it must count. It has no input and no trace. */
static void keep_idle_death(struct target *target, int status)
{
    const struct run_result death = { .outcome = OUTCOME_CRASH,
                                      .signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0,
                                      .exit_code = WIFEXITED(status) ? WEXITSTATUS(status) : 0 };
    target_keep_death(target, &(struct run){ .input = (const uint8_t *)"", .result = death });
    target->memory.channel->response.idle_status = 0;
}

static void tell_of_idle_death(struct executor *executor)
{
    int status = executor->target.memory.channel->response.idle_status;
    if (status && executor->target.config.reports_faults) {
        keep_idle_death(&executor->target, status);
        return;
    }
    int number = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    if (!number || executor->has_told_of_idle_death)
        return;
    executor->has_told_of_idle_death = true;
    log_warning("The program died of signal %d (%s) between inputs or after its loop, so there is "
                "no input to save. --executor fork gives each input the whole process.",
                number, strsignal(number));
}

static bool confirm_untouched(struct executor *executor, struct run *run, uint32_t timeout_ms,
                              struct error *err)
{
    struct target_config config = translation_untouched_config(&executor->target);
    run->result.fresh = true;
    if (!translation_can_repeat(&config))
        return true;
    if (!executor->untouched && !(executor->untouched = executor_start(&config, err)))
        return false;

    struct batch again = { .timeout_ms = translation_untouched_timeout_ms(&executor->translation,
                                                                          timeout_ms) };
    batch_add(&again, run->input, run->size, 0);
    bool ok = executor_run(executor->untouched, &again, err);
    run->result.fresh = false;
    if (again.done > 0)
        translation_adopt(&executor->translation, &run->result, &again.runs[0].result);
    batch_free(&again);
    return ok;
}

/* A request ends at its first crash, and a hang is tried alone, so only the last run is confirmed.
 */
static bool follow_translation(struct executor *executor, struct batch *batch, struct error *err)
{
    struct run *last = &batch->runs[batch->done - 1];
    translation_listen(&executor->translation, &executor->target, last);
    return !batch->fresh || last->result.outcome == OUTCOME_OK || last->result.fresh ||
           confirm_untouched(executor, last, batch->timeout_ms, err);
}

bool executor_run_some(struct executor *executor, struct batch *batch, struct error *err)
{
    uint64_t slice_end_ns = clock_now_ns() + EXECUTOR_SLICE_MS * NS_PER_MS;
    size_t first = batch->done;
    while (batch->done < batch->count && !stop_requested() &&
           (batch->done == first || clock_now_ns() < slice_end_ns)) {
        if (!backend_of(&executor->target)->run_some(&executor->target, batch, slice_end_ns, err))
            return false;
        if (batch->done > first)
            give_up_log_if_deadly(executor, batch);
        if (batch->done > first && executor->target.status.is_translated &&
            !follow_translation(executor, batch, err))
            return false;
        if (batch->done > first && executor->target.config.reports_faults &&
            batch->runs[batch->done - 1].result.outcome == OUTCOME_CRASH)
            break;
    }
    if (batch->done > first && diagnose_untaken_input(&executor->target, err))
        return false;
    stderr_log_trim(&executor->target.stderr_log);
    tell_of_idle_death(executor);
    target_update_status(&executor->target);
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

static bool end_trial(struct executor *executor, const uint8_t *input, size_t size,
                      uint32_t timeout_ms, struct error *err)
{
    struct batch batch = { .timeout_ms = timeout_ms, .fresh = true, .is_check = true };
    if (executor->target.is_on_trial)
        batch_add(&batch, input, size, 0);
    bool is_ok = executor_run(executor, &batch, err);
    executor->target.is_on_trial = false;
    batch_free(&batch);
    return is_ok;
}

bool executor_check_input_file(struct executor *executor, const uint8_t *input, size_t size,
                               uint32_t timeout_ms, struct error *err)
{
    if (!end_trial(executor, input, size, timeout_ms, err))
        return false;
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
    if (executor->target.config.backend)
        return;
    diagnose_stderr(&executor->target, input, size, err);

    /* That run's counters belong to no batch. */
    struct maps maps = maps_of_channel(executor->target.memory.channel, false);
    maps_clear(&maps);
    maps_clear(&executor->target.afl_map);
}
