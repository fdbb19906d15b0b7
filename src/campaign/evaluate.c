#include "campaign/evaluate.h"

#include "base/numbers.h"
#include "campaign/reproducer.h"
#include "feedback/objectives.h"

/* The limit for a deep entry's mutants, as a multiple of its own time: room to double in depth. */
#define DEEP_TIMEOUT_FACTOR 4u

bool judge_wants_outcome(const struct runner *runner, const struct run_result *result)
{
    return !result->lost_server &&
           result->outcome == (runner->settings->crash_exploration ? OUTCOME_CRASH : OUTCOME_OK);
}

void judge_measure(struct runner *runner, struct entry *entry, const struct run *run)
{
    const struct run_result *result = &run->result;
    queue_measure(&runner->store->queue, entry, result,
                  campaign_clock_cost(&runner->clock, result, run->size));
    uint64_t stack_bytes = result->counters[COUNTER_STACK_BYTES];
    uint64_t *shallowest = &runner->faults.overflows.shallowest_stack_bytes;
    *shallowest = MIN(*shallowest, stack_bytes);
    if (stack_bytes >= DEEP_STACK_BYTES || (entry->novelty.records & ~USUAL_OBJECTIVES)) {
        uint64_t roomy_ms = DEEP_TIMEOUT_FACTOR * result->duration_ns / NS_PER_MS;
        entry->timeout_ms = (uint32_t)MIN(roomy_ms, runner->faults.hang_timeout_ms);
    }
}

/* A seed or a peer's entry has no parent here. One that has left the cache is not worth reading. */
static void find_diff(const struct queue *queue, struct entry *entry, const struct run *run,
                      const struct origin *origin)
{
    const struct entry *parent = origin->op ? queue_find(queue, origin->source) : NULL;
    if (parent && parent->cached)
        entry->diff = diff_range_between(parent->cached, parent->size, run->input, run->size);
}

void judge_keep(struct runner *runner, size_t index)
{
    struct store *store = runner->store;
    const struct run *run = &runner->batch.runs[index];
    const struct run *kept = runner->keeps_unprocessed ? &runner->unprocessed.runs[index] : run;
    struct entry *entry = NULL;
    bool ok = queue_add_find(&store->queue, kept->input, kept->size, &runner->origins[index],
                             runner->novelties[index], &entry, runner->err);
    if (!runner_check(runner, ok) || !entry)
        return;
    judge_measure(runner, entry, run);
    find_diff(&store->queue, entry, kept, &runner->origins[index]);
    entry->cycles_late = (unsigned)store->schedule.cycles_done;
    mutators_announce(runner->mutators, &store->queue, entry, runner->stage.entry);

    runner->totals.stages[runner->stage.kind].finds++;
    count_operators(runner->yields.finds, runner->origins[index].operators);
    runner->totals.front_entries += entry->novelty.reasons == 0;
    runner->stage.runs_at_last_find = runner->stage.runs;
    runner->totals.last_find_unix = clock_unix_seconds();
    runner->last_find_ns = clock_now_ns() - runner->clock.started_ns;
}

static void examine_crash(struct runner *runner, const struct run *run, const struct origin *origin)
{
    struct totals *totals = &runner->totals;
    const struct finding_folder *crashes = &runner->store->findings.of[FINDING_CRASH];
    size_t saved_before = crashes->saved;
    runner_check(runner, faults_examine_crash(&runner->faults, run, origin, runner->err));
    if (crashes->saved == saved_before)
        return;
    totals->stages[runner->stage.kind].finds++;
    totals->last_crash_unix = clock_unix_seconds();
    totals->runs_at_last_crash = totals->runs;
    runner_finish_if(runner, runner->settings->stop.after_crash && runner->seeds_have_run,
                     "a crash was found");
}

void judge_crash(struct runner *runner, const struct run *run, const struct origin *origin)
{
    runner->totals.crashes++;
    examine_crash(runner, run, origin);
}

static void judge_timeout(struct runner *runner, struct run *run, const struct origin *origin)
{
    struct totals *totals = &runner->totals;
    const struct finding_folder *hangs = &runner->store->findings.of[FINDING_HANG];
    size_t saved_before = hangs->saved;
    totals->timeouts++;
    runner_check(runner,
                 faults_examine_timeout(&runner->faults, run, &runner->batch, origin, runner->err));
    if (hangs->saved == saved_before)
        return;
    totals->stages[runner->stage.kind].finds++;
    totals->last_hang_unix = clock_unix_seconds();
}

/* A timeout may turn out to be a crash. */
static void judge_fault(struct runner *runner, struct run *run, const struct origin *origin)
{
    if (run->result.outcome == OUTCOME_TIMEOUT)
        judge_timeout(runner, run, origin);
    if (run->result.outcome != OUTCOME_CRASH)
        return;
    const struct finding_folder *unconfirmed = &runner->store->findings.of[FINDING_UNCONFIRMED];
    size_t saved_before = unconfirmed->saved;
    bool is_worth_study = !run->result.fresh &&
                          executor_status(runner->executor)->kind != EXECUTOR_RESET &&
                          fault_history_is_new(&unconfirmed->history, run->result.edges);
    judge_crash(runner, run, origin);
    if (is_worth_study && unconfirmed->saved > saved_before &&
        runner->faults.studies++ < SEQUENCES_MAX)
        runner_check(runner, study_crash(runner, run, unconfirmed->next_id - 1));
}

void judge_leftovers(struct runner *runner)
{
    struct batch *batch = &runner->batch;
    bool wants_more = !runner->settings->stop.after_crash || !runner_is_finished(runner);
    for (size_t i = runner->judged; i < batch->done && wants_more && !runner->failed; i++)
        if (batch->runs[i].result.outcome == OUTCOME_CRASH)
            judge_fault(runner, &batch->runs[i], &runner->origins[i]);

    /* Taken from the executor, since confirming one may add another. */
    struct batch *pending = executor_deaths(runner->executor);
    struct batch deaths = *pending;
    *pending = (struct batch){ 0 };
    for (size_t i = 0; i < deaths.count && !runner->failed; i++)
        examine_crash(runner, &deaths.runs[i], &(struct origin){ .seed = "check" });
    batch_free(&deaths);
}

void judge_run(struct runner *runner, size_t index)
{
    struct run *run = &runner->batch.runs[index];
    struct run_result *result = &run->result;
    runner->totals.runs++;
    runner->totals.stages[runner->stage.kind].runs++;
    runner->stage.runs++;
    runner->runs_left--;
    runner->novelties[index].reasons = 0;

    /* Logging may itself be what made a run slow. */
    bool is_ordinary = !(run->flags & RUN_WANT_OPERANDS);
    if (result->outcome == OUTCOME_CRASH || (is_ordinary && result->outcome == OUTCOME_TIMEOUT))
        judge_fault(runner, run, &runner->origins[index]);
    else if (is_ordinary && result->duration_ns > runner->totals.slowest_ns)
        runner->totals.slowest_ns = result->duration_ns;

    campaign_clock_charge(&runner->clock, result, run->size);
    struct overflows *overflows = &runner->faults.overflows;
    if (overflows_is_deep(overflows, (double)result->counters[COUNTER_STACK_BYTES]))
        overflows->deep_ns += campaign_clock_cost(&runner->clock, result, run->size);
    if (result->outcome == OUTCOME_TIMEOUT)
        return;
    struct objective_values values = objectives_of_run(result);
    mpmab_count_run(runner->bandit, &values);

    if (!judge_wants_outcome(runner, result))
        return;
    runner->novelties[index] = feedback_evaluate(&runner->feedback, result);
    if (runner->novelties[index].reasons && !runner->settings->target.uninstrumented)
        judge_keep(runner, index);
}
