#include "campaign/runner.h"

#include <assert.h>
#include <ctype.h>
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

struct runner {
    struct campaign *campaign;
    struct trials trials;
    size_t batch_limit;
    uint8_t *ascii; /* room for an input, if mutants must be ASCII */
    void (*heartbeat)(void *context);
    void *heartbeat_context;
};

struct runner *runner_create(struct campaign *campaign)
{
    struct runner *runner = memory_alloc(1, sizeof *runner);
    runner->campaign = campaign;
    runner->trials.keeps_unprocessed =
        custom_mutators_have_post_process(&campaign->mutators.custom);
    if (campaign->settings->mutation.only_ascii)
        runner->ascii = memory_alloc(INPUT_MAX_BYTES, 1);
    return runner;
}

void runner_destroy(struct runner *runner)
{
    batch_free(&runner->trials.batch);
    batch_free(&runner->trials.unprocessed);
    free(runner->ascii);
    free(runner);
}

void runner_set_heartbeat(struct runner *runner, void (*heartbeat)(void *context), void *context)
{
    runner->heartbeat = heartbeat;
    runner->heartbeat_context = context;
}

/* ---- The campaign ---- */

struct campaign *runner_campaign(const struct runner *runner)
{
    return runner->campaign;
}

const struct settings *runner_settings(const struct runner *runner)
{
    return runner->campaign->settings;
}

struct queue *runner_queue(const struct runner *runner)
{
    return &runner->campaign->store.queue;
}

struct mutators *runner_mutators(const struct runner *runner)
{
    return &runner->campaign->mutators;
}

struct aims *runner_aims(const struct runner *runner)
{
    return &runner->campaign->aims;
}

struct search *runner_search(const struct runner *runner)
{
    return runner->campaign->search;
}

const struct feedback *runner_feedback(const struct runner *runner)
{
    return &runner->campaign->feedback;
}

const struct executor_status *runner_target(const struct runner *runner)
{
    return executor_status(runner->campaign->executor);
}

uint64_t runner_now_ns(const struct runner *runner)
{
    return runner->campaign->clock.now_ns;
}

struct error *runner_error(const struct runner *runner)
{
    return runner->campaign->err;
}

bool runner_is_finished(const struct runner *runner)
{
    return campaign_is_finished(runner->campaign);
}

bool runner_check(struct runner *runner, bool ok)
{
    return campaign_check(runner->campaign, ok);
}

bool runner_begin_overtime(struct runner *runner)
{
    struct ending *ending = &runner->campaign->ending;
    ending->in_overtime = !ending->failed && !stop_requested() && ending->runs_left > 0 &&
                          runner->campaign->seeds_have_run;
    return ending->in_overtime;
}

void runner_pulse(struct runner *runner)
{
    campaign_clock_catch_up(&runner->campaign->clock);
    campaign_check_limits(runner->campaign);
    if (runner->heartbeat && !runner->campaign->ending.failed)
        runner->heartbeat(runner->heartbeat_context);
}

/* ---- The stage ---- */

uint64_t runner_spent_ns(const struct runner *runner, const char *stage)
{
    const struct current_stage *current = &runner->campaign->stage;
    const struct stage_totals *totals = totals_of_stage(&runner->campaign->totals, stage);
    return totals->own_ns +
           (totals == current->totals ? runner_now_ns(runner) - current->started_ns : 0);
}

bool runner_allows(const struct runner *runner, const char *stage, const struct terms *terms)
{
    return !runner_is_finished(runner) &&
           search_allows(runner_search(runner), terms, runner_spent_ns(runner, stage),
                         runner_now_ns(runner));
}

void runner_begin(struct runner *runner, const char *stage, struct entry *entry,
                  struct budget budget)
{
    struct campaign *campaign = runner->campaign;
    struct current_stage *current = &campaign->stage;
    uint64_t now_ns = campaign->clock.now_ns;
    current->totals->own_ns += now_ns - current->started_ns;
    current->totals->ns += now_ns - current->started_ns;
    *current = (struct current_stage){
        .totals = totals_of_stage(&campaign->totals, stage),
        .step = stage,
        .entry = entry,
        .planned_runs = budget.runs,
        .started_ns = now_ns,
        .deadline_ns = MIN(now_ns + budget.ns, mpmab_round_deadline_ns(&campaign->search->bandit)),
    };
    current->totals->starts++;
}

void runner_show_step(struct runner *runner, const char *step)
{
    runner->campaign->stage.step = step;
}

struct stage_progress runner_progress(const struct runner *runner)
{
    const struct current_stage *stage = &runner->campaign->stage;
    uint64_t now_ns = runner_now_ns(runner);
    return (struct stage_progress){ .entry = stage->entry,
                                    .runs = stage->runs,
                                    .runs_since_find = stage->runs - stage->runs_at_last_find,
                                    .all_finds = stage->totals->finds,
                                    .campaign_runs = runner->campaign->totals.runs,
                                    .time_left_ns = MAX(stage->deadline_ns, now_ns) - now_ns };
}

bool runner_has_time(const struct runner *runner)
{
    return !runner_is_finished(runner) && !skip_requested() &&
           runner_progress(runner).time_left_ns > 0;
}

bool runner_load(struct runner *runner, struct entry *entry)
{
    if (entry->disabled || runner_is_finished(runner))
        return false;
    struct error unreadable;
    const uint8_t *bytes = queue_input(runner_queue(runner), entry, &unreadable);
    if (!bytes) {
        log_warning("Leaving out a queue entry: %s", unreadable.cause);
        queue_disable(runner_queue(runner), entry);
        return false;
    }
    struct input *original = &runner_mutators(runner)->original;
    memcpy(original->bytes, bytes, entry->size);
    original->size = entry->size;
    return true;
}

const struct entry *runner_lend_source(struct runner *runner)
{
    struct mutator *mutator = &runner_mutators(runner)->havoc.mutator;
    struct entry *source = search_splice_source(runner_search(runner));
    struct error unreadable;
    mutator->source =
        source->disabled ? NULL : queue_input(runner_queue(runner), source, &unreadable);
    mutator->source_size = mutator->source ? source->size : 0;
    mutator->source_diff = source->diff;
    return source;
}

/* ---- A batch ---- */

void runner_begin_batch(struct runner *runner)
{
    const struct entry *entry = runner->campaign->stage.entry;
    struct trials *trials = &runner->trials;
    batch_clear(&trials->batch);
    batch_clear(&trials->unprocessed);
    trials->evaluated = 0;
    trials->batch.timeout_ms = runner->campaign->faults.timeout_ms;
    trials->batch.measures_on_request = search_requests_measures(runner_search(runner), entry);
    runner->batch_limit = BATCH_RUNS;
    if (entry && entry->measured) {
        runner_extend_timeout(runner, entry->timeout_ms);
        uint64_t batch_ns = MIN(BATCH_TARGET_NS, runner_progress(runner).time_left_ns);
        runner->batch_limit = CLAMP(batch_ns / entry->cost, BATCH_MIN_RUNS, BATCH_RUNS);
    }
}

void runner_extend_timeout(struct runner *runner, uint32_t timeout_ms)
{
    runner->trials.batch.timeout_ms = MAX(runner->trials.batch.timeout_ms, timeout_ms);
}

size_t runner_batch_count(const struct runner *runner)
{
    return runner->trials.batch.count;
}

bool runner_batch_is_full(const struct runner *runner)
{
    return runner->trials.batch.count >= runner->batch_limit ||
           batch_is_full(&runner->trials.batch);
}

bool runner_add(struct runner *runner, const uint8_t *input, size_t size,
                const struct origin *origin, unsigned flags)
{
    struct trials *trials = &runner->trials;
    assert(trials->batch.count < BATCH_RUNS);
    const uint8_t *processed = input;
    size_t processed_size = size;
    if (trials->keeps_unprocessed) {
        if (!custom_mutators_post_process(&runner_mutators(runner)->custom, &processed,
                                          &processed_size))
            return false;
        batch_add(&trials->unprocessed, input, size, 0);
    }
    if (runner->campaign->aims.found.count > 0)
        flags |= RUN_WANT_TRACE;
    trials->origins[trials->batch.count] = *origin;
    batch_add(&trials->batch, processed, processed_size, flags);
    return true;
}

static const uint8_t *make_ascii(uint8_t *room, const uint8_t *input, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        int letter = input[i] & 0x7f;
        room[i] = (uint8_t)(isprint(letter) || isspace(letter) ? letter : ' ');
    }
    return room;
}

bool runner_add_mutant(struct runner *runner, const uint8_t *input, size_t size,
                       const struct origin *origin, unsigned flags)
{
    count_operators(runner->campaign->totals.operator_runs, origin->operators);
    if (runner->ascii)
        input = make_ascii(runner->ascii, input, size);
    return post_library_apply(&runner_mutators(runner)->post_library, &input, &size) &&
           runner_add(runner, input, size, origin, flags);
}

/* The virtual clock moves with each run and the real one with each slice. So on the virtual clock a
 * batch ends at the same run however the executor slices it, and on the real one no result is lost.
 * The rest of a batch is run for its crashes, or the slicing would decide which of them are met. */
static size_t run_until(struct runner *runner, uint64_t deadline_ns)
{
    struct campaign *campaign = runner->campaign;
    const struct campaign_clock *clock = &campaign->clock;
    struct trials *trials = &runner->trials;
    struct batch *batch = &trials->batch;
    batch->count = MIN(batch->count, campaign->ending.runs_left);
    bool in_time = true;
    while (in_time && trials->evaluated < batch->count && !campaign_is_finished(campaign)) {
        campaign_check(campaign, executor_run_some(campaign->executor, batch, campaign->err));
        while (in_time && trials->evaluated < batch->done && !campaign_is_finished(campaign)) {
            evaluate_next(campaign, trials);
            in_time = !clock->is_virtual || clock->now_ns < deadline_ns;
        }
        runner_pulse(runner);
        in_time = clock->now_ns < deadline_ns;
    }
    while (clock->is_virtual && batch->done < batch->count && !campaign_is_finished(campaign)) {
        campaign_check(campaign, executor_run_some(campaign->executor, batch, campaign->err));
        runner_pulse(runner);
    }
    evaluate_leftovers(campaign, trials);
    if (batch->count == 0)
        campaign_idle(campaign);
    return trials->evaluated;
}

size_t runner_run(struct runner *runner)
{
    return run_until(runner, runner->campaign->stage.deadline_ns);
}

size_t runner_run_all(struct runner *runner)
{
    return run_until(runner, UINT64_MAX);
}

struct trial runner_trial(const struct runner *runner, size_t index)
{
    const struct trials *trials = &runner->trials;
    if (index >= trials->evaluated)
        return (struct trial){ 0 };
    const struct run *run = &trials->batch.runs[index];
    return (struct trial){ run, &trials->origins[index], &trials->novelties[index],
                           evaluate_ended_well(runner->campaign, &run->result) };
}

void runner_keep(struct runner *runner, size_t index)
{
    evaluate_keep(runner->campaign, &runner->trials, index);
}

void runner_measure(struct runner *runner, struct entry *entry, size_t index)
{
    evaluate_measure(runner->campaign, entry, &runner->trials.batch.runs[index]);
}
