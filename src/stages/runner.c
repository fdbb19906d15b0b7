#include "stages/runner.h"

#include <assert.h>
#include <signal.h>
#include <string.h>

#include "base/log.h"
#include "base/numbers.h"
#include "base/stop.h"
#include "feedback/objectives.h"

const char *const stage_names[STAGE_KIND_COUNT] = {
    [STAGE_SEEDS] = "seeds", [STAGE_CALIBRATE] = "calibration",
    [STAGE_TRIM] = "trim",   [STAGE_DETERMINISTIC] = "deterministic",
    [STAGE_HAVOC] = "havoc", [STAGE_CUSTOM] = "custom",
    [STAGE_NIC] = "nic",     [STAGE_SYNC] = "sync",
};

static volatile sig_atomic_t skip_requested;

static void on_skip_signal(int number)
{
    (void)number;
    skip_requested = 1;
}

bool runner_skip_requested(void)
{
    return skip_requested;
}

void runner_init(struct runner *runner, const struct settings *settings, struct executor *executor,
                 struct store *store, struct mutators *mutators, struct mpmab *bandit,
                 struct error *err)
{
    bool must_repeat = settings->seed.given && settings->stop.after_runs > 0;
    *runner = (struct runner){
        .settings = settings,
        .executor = executor,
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
                    .started_ns = clock_now_ns() },
        .clock = campaign_clock_start(must_repeat),
        .keeps_unprocessed = custom_mutators_have_post_process(&mutators->custom),
        .runs_left = settings->stop.after_runs ? settings->stop.after_runs : UINT64_MAX,
        .err = err,
    };
    feedback_init(&runner->feedback, executor_seen(executor), bandit->config.objectives);
    struct sigaction action = { .sa_handler = on_skip_signal, .sa_flags = SA_RESTART };
    sigaction(SIGUSR1, &action, NULL);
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

static void finish_if(struct runner *runner, bool condition, const char *reason)
{
    if (condition && !runner->finish_reason)
        runner->finish_reason = reason;
}

bool runner_check(struct runner *runner, bool ok)
{
    runner->failed |= !ok;
    runner->in_overtime &= ok;
    finish_if(runner, !ok, "there was an error");
    return ok;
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
    finish_if(runner, stop_requested(), "a signal asked for it");
    finish_if(runner, runner->runs_left == 0, "the run limit was reached");
    finish_if(runner, has_passed(real_ns, stop->after_seconds), "the time limit was reached");
    finish_if(runner,
              runner->seeds_have_run &&
                  has_passed(real_ns - runner->last_find_ns, stop->after_idle_seconds),
              "nothing was found for AFL_EXIT_ON_TIME");
}

/* A user's library may refuse everything, and rounds and limits must still come to an end. */
static void pass_time_without_runs(struct runner *runner)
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

struct entry *runner_begin_visit(struct runner *runner)
{
    if (runner_is_finished(runner))
        return NULL;
    struct store *store = runner->store;
    struct entry *entry =
        schedule_next(&store->schedule, &store->queue, runner->totals.runs, runner->rng);
    if (!entry) {
        error_set(runner->err, "No usable entry is left in the queue",
                  "every entry now crashes, hangs or has lost its file");
        runner_check(runner, error_remedy(runner->err, "check that the target has not changed"));
        return NULL;
    }
    if (mutators_accept(runner->mutators, &store->queue, entry))
        return entry;
    queue_mark_fuzzed(&store->queue, entry);
    pass_time_without_runs(runner);
    return NULL;
}

void runner_end_visit(struct runner *runner, struct entry *entry)
{
    struct store *store = runner->store;
    const struct stop_settings *stop = &runner->settings->stop;
    skip_requested = 0;
    queue_mark_fuzzed(&store->queue, entry);
    entry->cycles_late = 0;

    bool nothing_left = store->queue.pending == 0 &&
                        store->schedule.cycles_without_finds > DONE_CYCLES_WITHOUT_FINDS;
    finish_if(runner, stop->when_done && nothing_left, "nothing is left to find");
    finish_if(runner, stop->after_one_entry, "one entry was fuzzed");
    campaign_clock_catch_up(&runner->clock);
    check_limits(runner);
}

/* Stages and batches */

void runner_begin_stage(struct runner *runner, enum stage_kind kind, struct entry *entry,
                        uint64_t planned_runs, uint64_t budget_ns)
{
    uint64_t now_ns = runner->clock.now_ns;
    uint64_t round_ends_ns = mpmab_round_deadline_ns(runner->bandit);
    runner->spent_ns[runner->stage.kind] += now_ns - runner->stage.started_ns;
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
    return runner->spent_ns[kind] <= runner->clock.now_ns / 100 * percent;
}

bool runner_has_time(const struct runner *runner)
{
    return !runner_is_finished(runner) && !skip_requested &&
           runner->clock.now_ns < runner->stage.deadline_ns;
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
        runner->batch_limit = CLAMP(BATCH_TARGET_NS / entry->cost, BATCH_MIN_RUNS, BATCH_RUNS);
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

/* Judging */

bool runner_wants_outcome(const struct runner *runner, const struct run_result *result)
{
    return result->outcome == (runner->settings->crash_exploration ? OUTCOME_CRASH : OUTCOME_OK);
}

void runner_measure(struct runner *runner, struct entry *entry, const struct run *run)
{
    const struct run_result *result = &run->result;
    queue_measure(&runner->store->queue, entry, result,
                  campaign_clock_cost(&runner->clock, result, run->size));
    if (result->counters[COUNTER_STACK_BYTES] >= DEEP_STACK_BYTES) {
        uint64_t roomy_ms = DEEP_TIMEOUT_FACTOR * result->duration_ns / NS_PER_MS;
        entry->timeout_ms = (uint32_t)MIN(roomy_ms, runner->faults.hang_timeout_ms);
    }
}

void runner_keep(struct runner *runner, size_t index)
{
    struct store *store = runner->store;
    const struct run *run = &runner->batch.runs[index];
    const struct run *kept = runner->keeps_unprocessed ? &runner->unprocessed.runs[index] : run;
    struct entry *entry = NULL;
    bool ok = queue_add_find(&store->queue, kept->input, kept->size, &runner->origins[index],
                             runner->verdicts[index], &entry, runner->err);
    if (!runner_check(runner, ok) || !entry)
        return;
    runner_measure(runner, entry, run);
    entry->cycles_late = (unsigned)store->schedule.cycles_done;
    mutators_announce(runner->mutators, &store->queue, entry, runner->stage.entry);

    runner->totals.stages[runner->stage.kind].finds++;
    runner->totals.last_find_unix = clock_unix_seconds();
    runner->last_find_ns = clock_now_ns() - runner->clock.started_ns;
}

static void judge_fault(struct runner *runner, struct run *run, const struct origin *origin)
{
    struct totals *totals = &runner->totals;
    const struct finding_folder *crashes = &runner->store->findings.of[FINDING_CRASH];
    const struct finding_folder *hangs = &runner->store->findings.of[FINDING_HANG];
    size_t crashes_before = crashes->saved;
    size_t hangs_before = hangs->saved;

    if (run->result.outcome == OUTCOME_TIMEOUT) {
        totals->timeouts++;
        runner_check(runner, faults_examine_timeout(&runner->faults, run, &runner->batch, origin,
                                                    runner->err));
    }
    if (run->result.outcome == OUTCOME_CRASH) {
        totals->crashes++;
        runner_check(runner, faults_examine_crash(&runner->faults, run, origin, runner->err));
    }

    if (hangs->saved > hangs_before) {
        runner->totals.stages[runner->stage.kind].finds++;
        totals->last_hang_unix = clock_unix_seconds();
    }
    if (crashes->saved > crashes_before) {
        runner->totals.stages[runner->stage.kind].finds++;
        totals->last_crash_unix = clock_unix_seconds();
        totals->runs_at_last_crash = totals->runs;
        finish_if(runner, runner->settings->stop.after_crash && runner->seeds_have_run,
                  "a crash was found");
    }
}

/* This is done for every run, and a run may take a microsecond. */
static void judge(struct runner *runner, size_t index)
{
    struct run *run = &runner->batch.runs[index];
    struct run_result *result = &run->result;
    runner->totals.runs++;
    runner->totals.stages[runner->stage.kind].runs++;
    runner->stage.runs++;
    runner->runs_left--;
    runner->verdicts[index].reasons = 0;

    if (result->outcome != OUTCOME_OK)
        judge_fault(runner, run, &runner->origins[index]);
    else if (result->duration_ns > runner->totals.slowest_ns)
        runner->totals.slowest_ns = result->duration_ns;

    campaign_clock_charge(&runner->clock, result, run->size);
    if (result->outcome == OUTCOME_TIMEOUT)
        return;
    struct objective_values values = objectives_of_run(result);
    mpmab_count_run(runner->bandit, &values);

    if (!runner_wants_outcome(runner, result))
        return;
    runner->verdicts[index] = feedback_judge(&runner->feedback, result);
    if (runner->verdicts[index].reasons && !runner->settings->target.uninstrumented)
        runner_keep(runner, index);
}

/* The virtual clock moves with each run and the real one with each slice. So on the virtual clock a
 * batch ends at the same run however the executor slices it, and on the real one no result is lost.
 */
static size_t run_until(struct runner *runner, uint64_t deadline_ns)
{
    struct batch *batch = &runner->batch;
    batch->count = MIN(batch->count, runner->runs_left);
    bool in_time = true;
    while (in_time && runner->judged < batch->count && !runner_is_finished(runner)) {
        runner_check(runner, executor_run_some(runner->executor, batch, runner->err));
        while (in_time && runner->judged < batch->done && !runner_is_finished(runner)) {
            judge(runner, runner->judged++);
            in_time = !runner->clock.is_virtual || runner->clock.now_ns < deadline_ns;
        }
        campaign_clock_catch_up(&runner->clock);
        in_time = runner->clock.now_ns < deadline_ns;
        check_limits(runner);
        if (runner->heartbeat && !runner->failed)
            runner->heartbeat(runner->heartbeat_context);
    }
    if (batch->count == 0)
        pass_time_without_runs(runner);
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
