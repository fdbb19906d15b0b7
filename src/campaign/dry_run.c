#include "campaign/dry_run.h"

#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/log.h"
#include "base/numbers.h"
#include "campaign/calibration.h"
#include "campaign/evaluate.h"
#include "campaign/target_setup.h"

/* The automatic timeout is a multiple of this, as in AFL. */
#define TIMEOUT_STEP_MS 20u

/* Timeouts are the one thing that the virtual clock cannot make repeat, so there the automatic one
 * stays far from ordinary runs. */
#define VIRTUAL_MIN_TIMEOUT_MS 200u

/* Seeds that are calibrated at the start, which is enough to set the timeout. The others are run
 * once then, and calibrated as finds are. */
#define SEEDS_CALIBRATED_AT_START 32u

/* Bad seeds that get a warning each. The rest are counted. */
#define BAD_SEED_WARNINGS 100u

/* What the seeds' runs have shown. Times are real ones. */
struct survey {
    size_t bad;
    size_t crashed;
    size_t timed;
    uint64_t total_ns;
    uint64_t slowest_ns;
    uint64_t cold_ns; /* what one takes in a process that has run nothing yet */
};

/* -B */
static void load_bitmap(struct runner *runner, const char *path)
{
    size_t size = 0;
    uint8_t *bitmap = file_read(path, MAP_MAX_EDGES, &size, runner->err);
    if (runner_check(runner, bitmap != NULL) && size < AFL_MAP_BYTES) {
        error_set(runner->err, "Short read from the bitmap", "%s has %zu bytes, not %u", path, size,
                  AFL_MAP_BYTES);
        runner_check(runner, error_remedy(runner->err, "give -B a campaign's fuzz_bitmap"));
    }
    if (!runner->failed)
        feedback_import_bitmap(&runner->feedback, bitmap,
                               executor_status(runner->executor)->map_edges);
    free(bitmap);
}

/* Scripts match these phrases. */
static const char *complaint_about(enum outcome outcome)
{
    if (outcome == OUTCOME_CRASH)
        return "results in a crash";
    return outcome == OUTCOME_TIMEOUT ? "results in a timeout" : "does not crash, as -C needs";
}

static void reject_seed(struct runner *runner, struct survey *survey, struct entry *seed,
                        enum outcome outcome)
{
    queue_disable(&runner->store->queue, seed);
    survey->crashed += outcome == OUTCOME_CRASH;
    if (++survey->bad <= BAD_SEED_WARNINGS)
        log_warning("Test case '%s' %s (skipping)", seed->name, complaint_about(outcome));

    bool is_expected = outcome == OUTCOME_CRASH ? runner->settings->skip_crashing_seeds
                                                : runner->settings->timeout.skip_slow_seeds;
    if (runner->settings->stop.on_bad_seed && !is_expected && !runner->failed) {
        error_set(runner->err, "A seed is unusable", "Test case '%s' %s", seed->name,
                  complaint_about(outcome));
        runner_check(runner,
                     error_remedy(runner->err, "remove it, or unset AFL_EXIT_ON_SEED_ISSUES"));
    }
}

static void accept_seed(struct runner *runner, struct survey *survey, struct entry *seed,
                        size_t index)
{
    const struct run *run = &runner->batch.runs[index];
    queue_set_novelty(seed, runner->novelties[index]);
    judge_measure(runner, seed, run);
    mutators_announce(runner->mutators, &runner->store->queue, seed, NULL);

    /* The first few are timed by calibration, when the caches are warm. A deep one gets a limit of
     * its own. */
    if (runner->store->queue.usable > SEEDS_CALIBRATED_AT_START &&
        run->result.counters[COUNTER_STACK_BYTES] < DEEP_STACK_BYTES)
        survey->slowest_ns = MAX(survey->slowest_ns, run->result.duration_ns);
}

/* Runs one batch of the entries from `next` up to `end`, and returns where it stopped. */
static size_t run_some_seeds(struct runner *runner, struct survey *survey, size_t next, size_t end)
{
    const struct input *original = &runner->mutators->original;
    size_t places[BATCH_RUNS] = { 0 }; /* in the queue, by run */
    runner_begin_batch(runner);
    for (; next < end && !runner_batch_is_full(runner); next++) {
        struct entry *seed = runner->store->queue.entries[next];
        places[runner->batch.count] = next;
        if (runner_load(runner, seed))
            runner_add(runner, original->bytes, original->size,
                       &(struct origin){ .seed = seed->name }, RUN_WANT_TRACE);
    }

    size_t judged = runner_run_all(runner);
    for (size_t i = 0; i < judged; i++) {
        const struct run_result *result = &runner->batch.runs[i].result;
        struct entry *seed = runner->store->queue.entries[places[i]];
        if (judge_wants_outcome(runner, result))
            accept_seed(runner, survey, seed, i);
        else
            reject_seed(runner, survey, seed, result->outcome);
    }
    return next;
}

static void run_seeds(struct runner *runner, struct survey *survey, size_t first)
{
    size_t end = runner->store->queue.count;
    runner_begin_stage(runner, STAGE_SEEDS, NULL, end - first, 0);
    for (size_t next = first; next < end && !runner_is_finished(runner);)
        next = run_some_seeds(runner, survey, next, end);
}

static void calibrate_first_seeds(struct runner *runner, struct survey *survey)
{
    const struct queue *queue = &runner->store->queue;
    unsigned runs = runner->settings->fast_calibration ? CALIBRATION_FAST_RUNS : CALIBRATION_RUNS;
    struct entry *slowest = NULL;
    uint64_t slowest_forked_ns = 0;
    uint64_t total_forked_ns = 0;
    for (size_t i = 0; i < queue->count && survey->timed < SEEDS_CALIBRATED_AT_START; i++) {
        struct entry *seed = queue->entries[i];
        if (!entry_is_usable(seed) || seed->calibrated)
            continue;
        uint64_t duration_ns = calibrate(runner, seed, runs);
        uint64_t forked_ns = calibrate_cold(runner, seed, true);
        survey->timed++;
        survey->total_ns += duration_ns;
        survey->slowest_ns = MAX(survey->slowest_ns, MAX(duration_ns, forked_ns));
        total_forked_ns += forked_ns;
        if (forked_ns > slowest_forked_ns) {
            slowest_forked_ns = forked_ns;
            slowest = seed;
        }
    }
    if (slowest) {
        uint64_t worker_ns = calibrate_cold(runner, slowest, false);
        survey->cold_ns = MAX(total_forked_ns / survey->timed, worker_ns);
    }
}

static void make_up_seed(struct runner *runner, struct survey *survey)
{
    struct queue *queue = &runner->store->queue;
    size_t first = queue->count;
    struct entry *added = NULL;
    log_warning("There is no usable seed, so one is made up. A small valid input would do better.");
    if (!runner_check(runner,
                      queue_add_find(queue, (const uint8_t *)MADE_UP_SEED, strlen(MADE_UP_SEED),
                                     &(struct origin){ .seed = "made-up" }, (struct novelty){ 0 },
                                     &added, runner->err)))
        return;
    run_seeds(runner, survey, first);
    calibrate_first_seeds(runner, survey);
}

static void fail_for_lack_of_seeds(struct runner *runner, const struct survey *survey)
{
    struct error *err = runner->err;
    if (runner->settings->crash_exploration) {
        error_set(err, "No test case crashes the program", "-C explores from crashing seeds");
        error_remedy(err, "give -i a folder of crashes, or leave out -C");
    } else if (survey->crashed > 0) {
        error_set(err, "All test cases crash or time out",
                  "the program crashed with one of the test cases provided, and no other input "
                  "ran to its end");
        error_remedy(err, "run the program by hand on a seed, and check its arguments and -m");
    } else {
        error_set(err, "All test cases time out", "no input ran to its end within %u ms",
                  runner->timeout_ms);
        error_remedy(err, "raise -t, and check that the program reads @@ or standard input");
    }
    executor_add_stderr(runner->executor, (const uint8_t *)MADE_UP_SEED, strlen(MADE_UP_SEED), err);
    runner_check(runner, false);
}

static void fail_for_lack_of_coverage(struct runner *runner)
{
    error_set(runner->err, "No instrumentation detected", "%s recorded no coverage for any seed",
              executor_status(runner->executor)->program_path);
    error_remedy(runner->err, "build it with CC=afl-clang-fast, or fuzz it blindly with -n");
    executor_add_stderr(runner->executor, (const uint8_t *)MADE_UP_SEED, strlen(MADE_UP_SEED),
                        runner->err);
    runner_check(runner, false);
}

/* AFL's rule: slower programs get less room, since each of their timeouts costs more. */
static uint32_t automatic_timeout_ms(uint64_t mean_ns, uint64_t slowest_ns)
{
    uint64_t factor = 5;
    if (mean_ns > 10 * NS_PER_MS)
        factor = mean_ns > 50 * NS_PER_MS ? 2 : 3;
    uint64_t limit_ms = MAX(mean_ns * factor, slowest_ns) / NS_PER_MS;
    limit_ms = (limit_ms / TIMEOUT_STEP_MS + 1) * TIMEOUT_STEP_MS;
    return (uint32_t)MIN(limit_ms, SEED_TIMEOUT_MS);
}

/* Any input may be the first of a process. If that run timed out, so would the next process's. */
static uint32_t choose_timeout_ms(const struct runner *runner, const struct survey *survey)
{
    if (runner->settings->timeout.given)
        return runner->settings->timeout.ms;
    uint32_t warm_ms = runner->store->output.resumed_timeout_ms;
    if (!warm_ms)
        warm_ms =
            automatic_timeout_ms(survey->total_ns / MAX(survey->timed, 1), survey->slowest_ns);
    uint32_t cold_ms = survey->cold_ns > 0 ? automatic_timeout_ms(survey->cold_ns, 0) : 0;
    return MAX(MAX(warm_ms, cold_ms), runner->clock.is_virtual ? VIRTUAL_MIN_TIMEOUT_MS : 0);
}

static void get_ready(struct runner *runner, const struct survey *survey)
{
    const struct queue *queue = &runner->store->queue;
    runner->timeout_ms = runner->faults.timeout_ms = choose_timeout_ms(runner, survey);
    runner->typical_run_ns = (double)queue->total_cost / (double)queue->usable;
    runner->last_find_ns = clock_now_ns() - runner->clock.started_ns;
    runner->seeds_have_run = true;
    if (survey->bad > 0)
        log_warning("Skipped %zu of %zu test cases.", survey->bad, survey->bad + queue->usable);
    if (executor_status(runner->executor)->map_edges >= MAP_MAX_EDGES &&
        executor_status(runner->executor)->has_counters)
        log_warning("The program has over %u edges, so some share a counter. AFL_LLVM_ALLOWLIST "
                    "can leave parts of it out.",
                    MAP_MAX_EDGES);
    log_success("Usable seeds: %zu, with %u edges. The timeout is %u ms.", queue->usable,
                runner->feedback.edges_found, runner->timeout_ms);
    runner_check(runner, faults_recall(&runner->faults, runner->timeout_ms, runner->err));
    campaign_clock_catch_up(&runner->clock);
}

void stage_dry_run(struct runner *runner)
{
    const struct settings *settings = runner->settings;
    const struct queue *queue = &runner->store->queue;
    struct survey survey = { 0 };
    runner->timeout_ms = target_seed_timeout_ms(settings);
    if (!settings->timeout.given)
        runner->timeout_ms = MAX(runner->timeout_ms, runner->store->output.resumed_timeout_ms);
    runner->faults.timeout_ms = runner->timeout_ms;

    if (settings->bitmap_path)
        load_bitmap(runner, settings->bitmap_path);
    run_seeds(runner, &survey, 0);
    calibrate_first_seeds(runner, &survey);
    if (queue->usable == 0 && !runner_is_finished(runner) && !settings->crash_exploration)
        make_up_seed(runner, &survey);

    if (runner_is_finished(runner))
        return;
    if (queue->usable == 0)
        fail_for_lack_of_seeds(runner, &survey);
    else if (queue->total_edges == 0 && !settings->target.uninstrumented)
        fail_for_lack_of_coverage(runner);
    else
        get_ready(runner, &survey);
}
