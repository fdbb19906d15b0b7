#include "stages/sanitizer.h"

#include <stdlib.h>

#include "base/file.h"
#include "base/hash.h"
#include "base/log.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "base/stop.h"
#include "campaign/evaluate.h"
#include "campaign/target_setup.h"
#include "executor/word_list.h"

/* Few enough that the share is not overdrawn by much. */
#define SANITIZER_BATCH_RUNS 32u

/* How much slower than the fast build a sanitizer build is at worst, for its timeout, and usually,
 * for the virtual clock. */
#define SANITIZER_TIMEOUT_FACTOR 10u
#define SANITIZER_VIRTUAL_FACTOR 3u

/* Behaviours that are remembered as checked. Beyond this all are forgotten, to bound the memory. */
#define SANITIZER_MAX_BEHAVIOURS (1u << 18)

/* How long a campaign that has ended goes on checking its last entries. */
#define SANITIZER_FINAL_MS 3000u

static uint32_t timeout_ms(const struct runner *runner)
{
    return MAX(SANITIZER_TIMEOUT_FACTOR * runner->timeout_ms, runner->faults.hang_timeout_ms);
}

/* Leaves the outcome as OK if a stop signal came first. */
static struct run_result *run_fresh(struct runner *runner, struct sanitizer_build *build,
                                    struct batch *alone, const uint8_t *input, size_t size)
{
    *alone = (struct batch){ .timeout_ms = timeout_ms(runner), .fresh = true };
    batch_add(alone, input, size, 0);
    runner_check(runner, executor_run(build->executor, alone, runner->err));
    return &alone->runs[0].result;
}

static bool is_new_crash(struct sanitizer_build *build, struct trace edges, uint32_t source)
{
    uint64_t blame = hash_bytes(&source, sizeof source);
    bool is_new = edges.count > 0 ? fault_history_is_new(&build->crashes, edges)
                                  : !hash_set_has(&build->blamed, blame);
    if (is_new) {
        fault_history_add(&build->crashes, edges);
        hash_set_add(&build->blamed, blame);
    }
    return is_new;
}

static void examine_crash(struct runner *runner, struct sanitizer_build *build,
                          const struct run *run, uint32_t source)
{
    if (run->result.lost_server || !is_new_crash(build, run->result.edges, source))
        return;
    struct batch alone;
    stop_postpone(true);
    bool repeats =
        run_fresh(runner, build, &alone, run->input, run->size)->outcome == OUTCOME_CRASH;
    stop_postpone(false);
    batch_free(&alone);

    const struct origin origin = { .op = "sanitizer", .source = source };
    struct run crash = *run;
    crash.result.fresh = true;
    crash.result.edges = (struct trace){ 0 };
    if (repeats || run->result.fresh)
        judge_crash(runner, &crash, &origin);
    else if (!runner->failed)
        runner_check(runner,
                     findings_save(&runner->store->findings, FINDING_UNCONFIRMED, crash.input,
                                   crash.size, &crash.result, &origin, runner->err));
}

static void run_through(struct runner *runner, struct sanitizers *sanitizers,
                        struct sanitizer_build *build)
{
    struct batch *batch = &sanitizers->batch;
    batch->done = 0;
    batch->timeout_ms = timeout_ms(runner);
    for (size_t judged = 0; judged < batch->count && !runner->failed && !stop_requested();) {
        runner_check(runner, executor_run_some(build->executor, batch, runner->err));
        for (; judged < batch->done; judged++) {
            struct run *run = &batch->runs[judged];
            runner->totals.stages[STAGE_SANITIZER].runs++;
            runner->stage.runs++;
            for (unsigned i = 0; i < SANITIZER_VIRTUAL_FACTOR; i++)
                campaign_clock_charge(&runner->clock, &run->result, run->size);
            if (run->result.outcome == OUTCOME_CRASH)
                examine_crash(runner, build, run, sanitizers->sources[judged]);
            else
                feedback_evaluate(&build->feedback, &run->result);
        }
        runner_pulse(runner);
    }
    struct batch *deaths = executor_deaths(build->executor);
    for (size_t i = 0; i < deaths->count; i++) {
        struct run death = deaths->runs[i];
        examine_crash(runner, build, &death, sanitizers->sources[0]);
    }
    batch_clear(deaths);
}

static void run_batch(struct runner *runner, struct sanitizers *sanitizers)
{
    for (size_t i = 0; i < sanitizers->count; i++)
        run_through(runner, sanitizers, &sanitizers->builds[i]);
    batch_clear(&sanitizers->batch);
}

static void add(struct sanitizers *sanitizers, const uint8_t *input, size_t size, uint32_t source)
{
    sanitizers->sources[sanitizers->batch.count] = source;
    batch_add(&sanitizers->batch, input, size, 0);
}

/* False if there were none. */
static bool check_some_entries(struct runner *runner, struct sanitizers *sanitizers)
{
    struct queue *queue = &runner->store->queue;
    size_t first = sanitizers->next_entry;
    while (sanitizers->next_entry < MIN(queue->count, first + SANITIZER_BATCH_RUNS)) {
        struct error unreadable;
        struct entry *entry = queue->entries[sanitizers->next_entry++];
        const uint8_t *input = entry->disabled ? NULL : queue_input(queue, entry, &unreadable);
        size_t size = entry->size;
        if (input && custom_mutators_post_process(&runner->mutators->custom, &input, &size))
            add(sanitizers, input, size, entry->id);
    }
    run_batch(runner, sanitizers);
    return sanitizers->next_entry > first;
}

/* A mutant whose counters are unlike any before has gone some other way through the program, or
 * round a loop another number of times, even if that was no new coverage. */
static bool behaves_anew(struct sanitizers *sanitizers, const struct run_result *result)
{
    uint64_t behaviour = hash_bytes(result->counters, sizeof result->counters);
    if (hash_set_has(&sanitizers->behaviours, behaviour))
        return false;
    if (sanitizers->behaviours.count >= SANITIZER_MAX_BEHAVIOURS)
        hash_set_free(&sanitizers->behaviours);
    hash_set_add(&sanitizers->behaviours, behaviour);
    return true;
}

static bool has_time(const struct runner *runner, unsigned percent)
{
    return !runner_is_finished(runner) && runner_within_share(runner, STAGE_SANITIZER, percent);
}

/* Those that behave anew go first. */
static void check_sample(struct runner *runner, struct sanitizers *sanitizers)
{
    bool is_taken[BATCH_RUNS] = { false };
    for (unsigned pass = 0; pass < 2; pass++) {
        for (size_t i = 0; i < runner->judged && has_time(runner, SANITIZER_SAMPLE_PERCENT); i++) {
            const struct run *run = &runner->batch.runs[i];
            if (is_taken[i] || run->result.outcome != OUTCOME_OK ||
                (pass == 0 && !behaves_anew(sanitizers, &run->result)))
                continue;
            is_taken[i] = true;
            add(sanitizers, run->input, run->size, runner->origins[i].source);
            if (sanitizers->batch.count == SANITIZER_BATCH_RUNS)
                run_batch(runner, sanitizers);
        }
    }
    run_batch(runner, sanitizers);
}

void stage_sanitize(struct runner *runner, struct sanitizers *sanitizers)
{
    if (sanitizers->count == 0 || runner_is_finished(runner))
        return;
    runner_begin_stage(runner, STAGE_SANITIZER, NULL, 0, 0);
    while (has_time(runner, SANITIZER_ENTRIES_PERCENT) && check_some_entries(runner, sanitizers))
        continue;
    check_sample(runner, sanitizers);
}

void stage_sanitize_the_rest(struct runner *runner, struct sanitizers *sanitizers)
{
    if (sanitizers->count == 0)
        return;
    runner_begin_stage(runner, STAGE_SANITIZER, NULL, 0, 0);
    uint64_t end_ns = runner->clock.now_ns + SANITIZER_FINAL_MS * NS_PER_MS;
    while (!runner->failed && !stop_requested() && runner->clock.now_ns < end_ns &&
           check_some_entries(runner, sanitizers))
        continue;
}

/* So that a resume does not save the same errors again. */
static void recall_crashes(struct runner *runner, struct sanitizer_build *build)
{
    const struct input_list *older = &runner->store->findings.of[FINDING_CRASH].older;
    for (size_t i = 0; i < older->count && !runner->failed && !stop_requested(); i++) {
        struct error unreadable;
        struct batch alone = { 0 };
        size_t size;
        uint8_t *input = file_read(older->files[i].path, INPUT_MAX_BYTES, &size, &unreadable);
        const struct run_result *result =
            input ? run_fresh(runner, build, &alone, input, size) : NULL;
        if (result && result->outcome == OUTCOME_CRASH) {
            fault_history_add(&build->crashes, result->edges);
            runner->faults.has_crash = true;
        }
        batch_free(&alone);
        free(input);
    }
}

static bool open_build(struct sanitizer_build *build, struct runner *runner, const char *path)
{
    struct target_config config = runner->settings->target;
    build->argv = word_list_with_first(config.argv, path);
    config.argv = build->argv;
    config.may_be_plain = true;
    config.memory_limit_bytes = 0;
    config.qemu = config.counts_heap = false;
    build->executor = target_start_build(&config, runner->settings, &runner->store->queue,
                                         runner->mutators, runner->err);
    if (!build->executor)
        return false;

    const struct executor_status *status = executor_status(build->executor);
    feedback_init(&build->feedback, executor_seen(build->executor), 0);
    log_success("%s checks new inputs too, under the %s executor.", path,
                executor_kind_names[status->kind]);
    if (status->program_hash == executor_status(runner->executor)->program_hash)
        log_warning("-w names the program itself. Give it a build made with AFL_USE_ASAN=1.");
    else if (!status->has_sanitizer)
        log_warning("%s has no memory sanitizer. Unless it has UBSan or other checks of its own, "
                    "build it with AFL_USE_ASAN=1.",
                    path);
    recall_crashes(runner, build);
    return true;
}

void sanitizers_open(struct sanitizers *sanitizers, struct runner *runner)
{
    const struct path_list *paths = &runner->settings->sanitizer_builds;
    *sanitizers = (struct sanitizers){ 0 };
    for (size_t i = 0; i < paths->count && runner->seeds_have_run && !runner->failed; i++)
        runner_check(runner,
                     open_build(&sanitizers->builds[sanitizers->count++], runner, paths->paths[i]));
    campaign_clock_catch_up(&runner->clock);
}

void sanitizers_close(struct sanitizers *sanitizers)
{
    for (size_t i = 0; i < sanitizers->count; i++) {
        struct sanitizer_build *build = &sanitizers->builds[i];
        executor_stop(build->executor);
        feedback_free(&build->feedback);
        fault_history_free(&build->crashes);
        hash_set_free(&build->blamed);
        free(build->argv);
    }
    hash_set_free(&sanitizers->behaviours);
    batch_free(&sanitizers->batch);
}
