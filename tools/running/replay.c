#include "tools/running/replay.h"

#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/log.h"
#include "base/stop.h"
#include "settings/files.h"

/* A batch has enough runs to hide the hand-off, and few enough that progress moves with a slow
 * target. */
#define REPLAY_BATCH_RUNS 64u

bool replay_start(struct replay *replay, const struct target_config *config, uint32_t timeout_ms,
                  bool quiet, struct error *err)
{
    struct target_config unlogged = *config;
    unlogged.discards_stderr = true;
    return replay_start_with_stderr(replay, &unlogged, timeout_ms, quiet, err);
}

bool replay_start_with_stderr(struct replay *replay, const struct target_config *config,
                              uint32_t timeout_ms, bool quiet, struct error *err)
{
    stop_catch_signals();
    *replay = (struct replay){
        .executor = files_check_target(config, err) ? executor_start(config, err) : NULL,
        .timeout_ms = timeout_ms,
        .has_checked_input_file = config->input_is_external,
        .progress = progress_start(quiet),
    };
    if (!replay->executor)
        return false;
    const struct executor_status *status = executor_status(replay->executor);
    replay->fresh = (config->executor == EXECUTOR_AUTO && status->kind == EXECUTOR_PERSISTENT) ||
                    (status->is_translated && status->kind == EXECUTOR_EXEC);
    replay->repeats_deaths = config->executor == EXECUTOR_AUTO && status->kind == EXECUTOR_RESET &&
                             !status->is_translated;
    return true;
}

void replay_stop(struct replay *replay)
{
    progress_clear(&replay->progress);
    executor_stop(replay->executor);
    replay->executor = NULL;
}

static bool run_to_the_end(struct replay *replay, struct batch *batch, struct error *err)
{
    if (!executor_run(replay->executor, batch, err))
        return false;
    if (stop_requested())
        return error_set(err, "Stopped by a signal", "the work was not finished");
    return true;
}

static bool run_again_fresh(struct replay *replay, struct batch *owner, struct run *run,
                            struct error *err)
{
    struct batch again = { .timeout_ms = replay->timeout_ms, .fresh = true };
    batch_add(&again, run->input, run->size, run->flags);
    bool ok = run_to_the_end(replay, &again, err);
    if (ok && (!replay->repeats_deaths || again.runs[0].result.outcome == OUTCOME_CRASH))
        batch_set_result(owner, run, &again.runs[0].result);
    batch_free(&again);
    return ok;
}

/* An input that has died in one of the executor's checks is a crash, whatever its own run did. */
static void adopt_deaths(struct batch *batch, struct batch *deaths)
{
    for (const struct run *death = deaths->runs; death < deaths->runs + deaths->count; death++)
        for (struct run *run = batch->runs; run < batch->runs + batch->count; run++)
            if (run->result.outcome == OUTCOME_OK && run->size == death->size &&
                memcmp(run->input, death->input, run->size) == 0)
                batch_set_result(batch, run, &death->result);
    batch_clear(deaths);
}

bool replay_check_input_file(struct replay *replay, const struct run *typical, struct error *err)
{
    if (replay->has_checked_input_file)
        return true;
    replay->has_checked_input_file = true;
    return executor_check_input_file(replay->executor, typical->input, typical->size,
                                     replay->timeout_ms, err);
}

bool replay_batch(struct replay *replay, struct batch *batch, struct error *err)
{
    if (!replay_check_input_file(replay, &batch->runs[batch->count - 1], err))
        return false;

    batch->timeout_ms = replay->timeout_ms;
    batch->fresh = replay->fresh;
    for (size_t i = 0; i < batch->count; i++)
        batch->runs[i].flags |= RUN_WANT_TRACE | replay->run_flags;
    if (!run_to_the_end(replay, batch, err))
        return false;

    adopt_deaths(batch, executor_deaths(replay->executor));
    const struct executor_status *status = executor_status(replay->executor);
    if (!replay->repeats_deaths && !status->is_translated &&
        (replay->trusts_crashes || status->kind == EXECUTOR_RESET))
        return true;

    for (size_t i = 0; i < batch->count; i++) {
        struct run *run = &batch->runs[i];
        if (run->result.outcome == OUTCOME_CRASH && !run->result.fresh &&
            !run_again_fresh(replay, batch, run, err))
            return false;
    }
    return true;
}

bool replay_has_enough(const struct batch *batch)
{
    return batch->count >= REPLAY_BATCH_RUNS || batch_is_full(batch);
}

static bool load_files(struct batch *batch, const struct input_list *inputs, size_t first,
                       struct error *err)
{
    batch_clear(batch);
    for (size_t i = first; i < inputs->count && !replay_has_enough(batch); i++) {
        size_t size;
        uint8_t *bytes = file_read(inputs->files[i].path, RUN_MAX_INPUT_BYTES, &size, err);
        if (!bytes)
            return false;
        batch_add(batch, bytes, size, 0);
        free(bytes);
    }
    return true;
}

static void warn_if_unrepeated(struct replay *replay, const char *path,
                               const struct run_result *result)
{
    if (!replay->repeats_deaths || result->outcome != OUTCOME_CRASH || result->fresh)
        return;
    progress_clear(&replay->progress);
    log_warning("%s died once and did not repeat in a fresh process. It counts as a crash; "
                "--executor fork rules out the reset executor as the cause.",
                path);
}

bool replay_files(struct replay *replay, const struct input_list *inputs, replay_visitor *visit,
                  void *context, struct error *err)
{
    struct batch batch = { 0 };
    bool ok = true;
    for (size_t done = 0; ok && done < inputs->count; done += batch.count) {
        progress_show(&replay->progress, "Ran %zu of %zu inputs", done, inputs->count);
        ok = load_files(&batch, inputs, done, err) && replay_batch(replay, &batch, err);
        for (size_t i = 0; ok && i < batch.count; i++) {
            warn_if_unrepeated(replay, inputs->files[done + i].path, &batch.runs[i].result);
            ok = visit(context, done + i, &batch.runs[i].result, err);
        }
    }
    progress_clear(&replay->progress);
    batch_free(&batch);
    return ok;
}
