#include "campaign/runner.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "base/log.h"
#include "base/numbers.h"
#include "base/stop.h"
#include "campaign/evaluate.h"
#include "feedback/objectives.h"

/* A batch should take about this long: long enough to hide the hand-off, and short enough that
 * little is thrown away when a stage's time is up. */
#define BATCH_TARGET_NS UINT64_C(10000000)
#define BATCH_MIN_RUNS  4u

/* A stage that is given some number of runs may take this many times as long as that many typical
 * runs. An entry that is slower still gets fewer runs, and cannot take over the campaign. */
#define SLOW_ENTRY_SLACK 3.0

const char *const stage_names[STAGE_KIND_COUNT] = {
    [STAGE_SEEDS] = "seeds",     [STAGE_CALIBRATE] = "calibration",
    [STAGE_TRIM] = "trim",       [STAGE_DETERMINISTIC] = "deterministic",
    [STAGE_COMPARE] = "compare", [STAGE_HAVOC] = "havoc",
    [STAGE_CUSTOM] = "custom",   [STAGE_NIC] = "nic",
    [STAGE_SYNC] = "sync",       [STAGE_SANITIZER] = "sanitizer",
};

void runner_init(struct runner *runner, const struct settings *settings, struct executor *executor,
                 struct store *store, struct mutators *mutators, struct mpmab *bandit,
                 struct error *err)
{
    bool must_repeat = settings->seed.given && settings->stop.after_runs > 0;
    *runner = (struct runner){
        .settings = settings,
        .executor = executor,
        .program_hash = executor_status(executor)->program_hash,
        .store = store,
        .mutators = mutators,
        .bandit = bandit,
        .rng = mutators->havoc.mutator.rng,
        .faults = { .executor = executor,
                    .findings = &store->findings,
                    .hang_timeout_ms =
                        settings->hang_timeout_ms ? settings->hang_timeout_ms : HANG_TIMEOUT_MS,
                    .crash_command = settings->crash_command,
                    .retry_timeouts = must_repeat,
                    .started_ns = clock_now_ns(),
                    .overflows = overflows_start() },
        .clock = campaign_clock_start(must_repeat),
        .keeps_unprocessed = custom_mutators_have_post_process(&mutators->custom),
        .runs_left = settings->stop.after_runs ? settings->stop.after_runs : UINT64_MAX,
        .err = err,
    };
    /* Without coverage, no entry promises more than another. */
    store->schedule.by_promise =
        policy_is_tuned(bandit->config.policy) && !settings->target.uninstrumented;
    feedback_init(&runner->feedback, executor_seen(executor), bandit->config.objectives);
    if (policy_is_tuned(bandit->config.policy))
        feedback_watch_record(&runner->feedback, OBJECTIVE_CMP);
}

void runner_free(struct runner *runner)
{
    executor_stop(runner->executor);
    feedback_free(&runner->feedback);
    faults_free(&runner->faults);
    batch_free(&runner->batch);
    batch_free(&runner->unprocessed);
}

/* Ending the campaign */

void runner_finish_if(struct runner *runner, bool condition, const char *reason)
{
    if (condition && !runner->finish_reason)
        runner->finish_reason = reason;
}

bool runner_check(struct runner *runner, bool ok)
{
    runner->failed |= !ok;
    runner->in_overtime &= ok;
    runner_finish_if(runner, !ok, "there was an error");
    return ok;
}

int runner_exit_status(const struct runner *runner)
{
    if (runner->failed)
        return EXIT_FAILURE;
    return runner->faults.has_crash && runner->settings->fail_on_crash ? EXIT_CRASH_FOUND
                                                                       : EXIT_SUCCESS;
}

static bool has_passed(uint64_t elapsed_ns, uint64_t limit_seconds)
{
    return limit_seconds > 0 && elapsed_ns / NS_PER_SECOND >= limit_seconds;
}

static void check_limits(struct runner *runner)
{
    const struct stop_settings *stop = &runner->settings->stop;
    uint64_t real_ns = clock_now_ns() - runner->clock.started_ns;
    runner->in_overtime &= !stop_requested() && runner->runs_left > 0;
    runner_finish_if(runner, stop_requested(), "a signal asked for it");
    runner_finish_if(runner, runner->runs_left == 0, "the run limit was reached");
    runner_finish_if(runner, has_passed(real_ns, stop->after_seconds),
                     "the time limit was reached");
    runner_finish_if(runner,
                     runner->seeds_have_run &&
                         has_passed(real_ns - runner->last_find_ns, stop->after_idle_seconds),
                     "nothing was found for AFL_EXIT_ON_TIME");
}

void runner_pulse(struct runner *runner)
{
    campaign_clock_catch_up(&runner->clock);
    check_limits(runner);
    if (runner->heartbeat && !runner->failed)
        runner->heartbeat(runner->heartbeat_context);
}

void runner_idle(struct runner *runner)
{
    campaign_clock_idle(&runner->clock);
    check_limits(runner);
}

bool runner_begin_overtime(struct runner *runner)
{
    if (runner->failed || stop_requested() || runner->runs_left == 0 || !runner->seeds_have_run)
        return false;
    runner->in_overtime = true;
    return true;
}

/* Stages and batches */

void runner_begin_stage(struct runner *runner, enum stage_kind kind, struct entry *entry,
                        uint64_t planned_runs, uint64_t budget_ns)
{
    uint64_t now_ns = runner->clock.now_ns;
    uint64_t round_ends_ns = mpmab_round_deadline_ns(runner->bandit);
    runner->spent_ns[runner->stage.kind] += now_ns - runner->stage.started_ns;
    runner->totals.stages[runner->stage.kind].ns += now_ns - runner->stage.started_ns;
    runner->totals.stages[kind].starts++;
    runner->stage = (struct stage){ .kind = kind,
                                    .name = stage_names[kind],
                                    .entry = entry,
                                    .planned_runs = planned_runs,
                                    .started_ns = now_ns,
                                    .deadline_ns = MIN(now_ns + budget_ns, round_ends_ns) };
}

uint64_t runner_budget_for(const struct runner *runner, uint64_t runs)
{
    uint64_t budget_ns = (uint64_t)((double)runs * runner->typical_run_ns * SLOW_ENTRY_SLACK);
    uint64_t limit_ns = mpmab_visit_limit_ns(runner->bandit);
    return MIN(budget_ns, limit_ns) + 1;
}

bool runner_within_share(const struct runner *runner, enum stage_kind kind, unsigned percent)
{
    const struct stage *stage = &runner->stage;
    uint64_t current_ns = stage->kind == kind ? runner->clock.now_ns - stage->started_ns : 0;
    return runner->spent_ns[kind] + current_ns <= runner->clock.now_ns / 100 * percent;
}

uint64_t runner_time_left_ns(const struct runner *runner)
{
    uint64_t now_ns = runner->clock.now_ns;
    return runner->stage.deadline_ns > now_ns ? runner->stage.deadline_ns - now_ns : 0;
}

bool runner_has_time(const struct runner *runner)
{
    return !runner_is_finished(runner) && !skip_requested() && runner_time_left_ns(runner) > 0;
}

bool runner_load(struct runner *runner, struct entry *entry)
{
    if (entry->disabled || runner_is_finished(runner))
        return false;
    struct error unreadable;
    const uint8_t *bytes = queue_input(&runner->store->queue, entry, &unreadable);
    if (!bytes) {
        log_warning("Leaving out a queue entry: %s", unreadable.cause);
        queue_disable(&runner->store->queue, entry);
        return false;
    }
    memcpy(runner->mutators->original.bytes, bytes, entry->size);
    runner->mutators->original.size = entry->size;
    return true;
}

void runner_begin_batch(struct runner *runner)
{
    const struct entry *entry = runner->stage.entry;
    batch_clear(&runner->batch);
    batch_clear(&runner->unprocessed);
    runner->judged = 0;
    runner->batch.timeout_ms = runner->timeout_ms;
    runner->batch_limit = BATCH_RUNS;
    if (entry && entry->measured) {
        runner->batch.timeout_ms = MAX(runner->timeout_ms, entry->timeout_ms);
        uint64_t batch_ns = MIN(BATCH_TARGET_NS, runner_time_left_ns(runner));
        runner->batch_limit = CLAMP(batch_ns / entry->cost, BATCH_MIN_RUNS, BATCH_RUNS);
    }
}

bool runner_batch_is_full(const struct runner *runner)
{
    return runner->batch.count >= runner->batch_limit || batch_is_full(&runner->batch);
}

bool runner_add(struct runner *runner, const uint8_t *input, size_t size,
                const struct origin *origin, unsigned flags)
{
    assert(runner->batch.count < BATCH_RUNS);
    const uint8_t *processed = input;
    size_t processed_size = size;
    if (runner->keeps_unprocessed) {
        if (!custom_mutators_post_process(&runner->mutators->custom, &processed, &processed_size))
            return false;
        batch_add(&runner->unprocessed, input, size, 0);
    }
    runner->origins[runner->batch.count] = *origin;
    batch_add(&runner->batch, processed, processed_size, flags);
    return true;
}

bool runner_add_mutant(struct runner *runner, const uint8_t *input, size_t size,
                       const struct origin *origin, unsigned flags)
{
    return post_library_apply(&runner->mutators->post_library, &input, &size) &&
           runner_add(runner, input, size, origin, flags);
}

/* Running */

/* The virtual clock moves with each run and the real one with each slice. So on the virtual clock a
 * batch ends at the same run however the executor slices it, and on the real one no result is lost.
 * The rest of a batch is run for its crashes, or the slicing would decide which of them are met. */
static size_t run_until(struct runner *runner, uint64_t deadline_ns)
{
    struct batch *batch = &runner->batch;
    batch->count = MIN(batch->count, runner->runs_left);
    bool in_time = true;
    while (in_time && runner->judged < batch->count && !runner_is_finished(runner)) {
        runner_check(runner, executor_run_some(runner->executor, batch, runner->err));
        while (in_time && runner->judged < batch->done && !runner_is_finished(runner)) {
            judge_run(runner, runner->judged++);
            in_time = !runner->clock.is_virtual || runner->clock.now_ns < deadline_ns;
        }
        runner_pulse(runner);
        in_time = runner->clock.now_ns < deadline_ns;
    }
    while (runner->clock.is_virtual && batch->done < batch->count && !runner_is_finished(runner)) {
        runner_check(runner, executor_run_some(runner->executor, batch, runner->err));
        runner_pulse(runner);
    }
    judge_leftovers(runner);
    if (batch->count == 0)
        runner_idle(runner);
    return runner->judged;
}

size_t runner_run(struct runner *runner)
{
    return run_until(runner, runner->stage.deadline_ns);
}

size_t runner_run_all(struct runner *runner)
{
    return run_until(runner, UINT64_MAX);
}
