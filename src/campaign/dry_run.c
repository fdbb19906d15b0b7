#include "campaign/dry_run.h"

#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/log.h"
#include "base/numbers.h"
#include "campaign/calibration.h"
#include "campaign/campaign.h"
#include "campaign/target_setup.h"
#include "feedback/objectives.h"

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
static void load_bitmap(struct campaign *campaign, const char *path)
{
    size_t size = 0;
    uint8_t *bitmap = file_read(path, MAP_MAX_EDGES, &size, campaign->err);
    if (campaign_check(campaign, bitmap != NULL) && size < AFL_MAP_BYTES) {
        error_set(campaign->err, "Short read from the bitmap", "%s has %zu bytes, not %u", path,
                  size, AFL_MAP_BYTES);
        campaign_check(campaign, error_remedy(campaign->err, "give -B a campaign's fuzz_bitmap"));
    }
    if (!campaign->ending.failed)
        feedback_import_bitmap(&campaign->feedback, bitmap,
                               executor_status(campaign->executor)->map_edges);
    free(bitmap);
}

/* Scripts match these phrases. */
static const char *complaint_about(enum outcome outcome)
{
    if (outcome == OUTCOME_CRASH)
        return "results in a crash";
    return outcome == OUTCOME_TIMEOUT ? "results in a timeout" : "does not crash, as -C needs";
}

static void reject_seed(struct campaign *campaign, struct survey *survey, struct entry *seed,
                        enum outcome outcome)
{
    queue_disable(&campaign->store.queue, seed);
    if (campaign->observer.on_fault && campaign_is_finished(campaign))
        return;
    survey->crashed += outcome == OUTCOME_CRASH;
    if (++survey->bad <= BAD_SEED_WARNINGS)
        log_warning("Test case '%s' %s (skipping)", seed->name, complaint_about(outcome));

    bool is_expected = outcome == OUTCOME_CRASH ? campaign->settings->skip_crashing_seeds
                                                : campaign->settings->timeout.skip_slow_seeds;
    if (campaign->settings->stop.on_bad_seed && !is_expected && !campaign->ending.failed) {
        error_set(campaign->err, "A seed is unusable", "Test case '%s' %s", seed->name,
                  complaint_about(outcome));
        campaign_check(campaign,
                       error_remedy(campaign->err, "remove it, or unset AFL_EXIT_ON_SEED_ISSUES"));
    }
}

static void accept_seed(struct runner *runner, struct survey *survey, struct entry *seed,
                        size_t index)
{
    struct campaign *campaign = runner_campaign(runner);
    const struct run *run = runner_trial(runner, index).run;
    queue_set_novelty(seed, *runner_trial(runner, index).novelty);
    runner_measure(runner, seed, index);
    mutators_announce(&campaign->mutators, &campaign->store.queue, seed, NULL);

    /* The first few are timed by calibration, when the caches are warm. One that is slow by nature
     * gets a limit of its own. */
    if (campaign->store.queue.usable > SEEDS_CALIBRATED_AT_START &&
        !objectives_explain_slowness(&run->result))
        survey->slowest_ns = MAX(survey->slowest_ns, run->result.duration_ns);
}

/* Runs one batch of the entries from `next` up to `end`, and returns where it stopped. */
static size_t run_some_seeds(struct runner *runner, struct survey *survey, size_t next, size_t end)
{
    struct campaign *campaign = runner_campaign(runner);
    const struct input *original = &campaign->mutators.original;
    size_t places[BATCH_RUNS] = { 0 }; /* in the queue, by run */
    runner_begin_batch(runner);
    for (; next < end && !runner_batch_is_full(runner); next++) {
        struct entry *seed = campaign->store.queue.entries[next];
        places[runner_batch_count(runner)] = next;
        if (runner_load(runner, seed))
            runner_add(runner, original->bytes, original->size,
                       &(struct origin){ .seed = seed->name }, RUN_WANT_TRACE);
    }

    size_t count = runner_batch_count(runner);
    size_t done = runner_run_all(runner);
    for (size_t i = 0; i < done; i++) {
        const struct run_result *result = &runner_trial(runner, i).run->result;
        struct entry *seed = campaign->store.queue.entries[places[i]];
        if (runner_trial(runner, i).ended_well)
            accept_seed(runner, survey, seed, i);
        else
            reject_seed(campaign, survey, seed, result->outcome);
    }
    return done < count && campaign_is_finished(campaign) ? places[done] : next;
}

static void run_seeds(struct runner *runner, struct survey *survey, size_t first)
{
    struct campaign *campaign = runner_campaign(runner);
    size_t end = campaign->store.queue.count;
    runner_begin(runner, "seeds", NULL, (struct budget){ .runs = end - first });
    size_t next = first;
    while (next < end && !campaign_is_finished(campaign))
        next = run_some_seeds(runner, survey, next, end);
    if (next < end && !campaign->ending.failed && !campaign->settings->target.reports_faults)
        log_warning("The campaign has ended before %zu of its first %zu inputs were run.",
                    end - next, end);
}

static void calibrate_first_seeds(struct runner *runner, struct survey *survey)
{
    struct campaign *campaign = runner_campaign(runner);
    const struct queue *queue = &campaign->store.queue;
    unsigned runs = campaign->settings->fast_calibration ? CALIBRATION_FAST_RUNS : CALIBRATION_RUNS;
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
    struct campaign *campaign = runner_campaign(runner);
    struct queue *queue = &campaign->store.queue;
    size_t first = queue->count;
    struct entry *added = NULL;
    log_warning("There is no usable seed, so one is made up. A small valid input would do better.");
    size_t size = MIN(strlen(MADE_UP_SEED), campaign->settings->mutation.max_bytes);
    if (!campaign_check(campaign, queue_add_find(queue, (const uint8_t *)MADE_UP_SEED, size,
                                                 &(struct origin){ .seed = "made-up" },
                                                 (struct novelty){ 0 }, &added, campaign->err)))
        return;
    run_seeds(runner, survey, first);
    calibrate_first_seeds(runner, survey);
}

static void fail_for_lack_of_seeds(struct campaign *campaign, const struct survey *survey)
{
    struct error *err = campaign->err;
    if (campaign->settings->crash_exploration) {
        error_set(err, "No test case crashes the program", "-C explores from crashing seeds");
        error_remedy(err, "give -i a folder of crashes, or leave out -C");
    } else if (survey->crashed > 0) {
        error_set(err, "All test cases crash or time out",
                  "the program crashed with one of the test cases provided, and no other input "
                  "ran to its end");
        error_remedy(err, "run the program by hand on a seed, and check its arguments and -m");
    } else {
        error_set(err, "All test cases time out", "no input ran to its end within %u ms",
                  campaign->faults.timeout_ms);
        error_remedy(err, "raise -t, and check that the program reads @@ or standard input");
    }
    executor_add_stderr(campaign->executor, (const uint8_t *)MADE_UP_SEED, strlen(MADE_UP_SEED),
                        err);
    campaign_check(campaign, false);
}

/* A harness that returns -1 leaves no trace, and may well do so for every seed. */
static bool may_reject_seeds(const struct campaign *campaign)
{
    const struct executor_status *status = executor_status(campaign->executor);
    bool may = status->is_persistent && status->has_counters && status->map_edges > 0;
    if (may)
        log_warning("No seed has left any coverage. Unless the harness rejects them all, the code "
                    "that it runs is not instrumented.");
    return may;
}

static void fail_for_lack_of_coverage(struct campaign *campaign)
{
    error_set(campaign->err, "No instrumentation detected", "%s recorded no coverage for any seed",
              executor_status(campaign->executor)->program_path);
    error_remedy(campaign->err, "build it with CC=afl-clang-fast, or fuzz it blindly with -n");
    executor_add_stderr(campaign->executor, (const uint8_t *)MADE_UP_SEED, strlen(MADE_UP_SEED),
                        campaign->err);
    campaign_check(campaign, false);
}

/* AFL's rule: slower programs get less room, since each of their timeouts costs more. */
static uint32_t automatic_timeout_ms(const struct campaign *campaign, uint64_t mean_ns,
                                     uint64_t slowest_ns)
{
    uint64_t factor = 5;
    if (mean_ns > 10 * NS_PER_MS)
        factor = mean_ns > 50 * NS_PER_MS ? 2 : 3;
    uint64_t limit_ms = MAX(mean_ns * factor, slowest_ns) / NS_PER_MS;
    limit_ms = (limit_ms / TIMEOUT_STEP_MS + 1) * TIMEOUT_STEP_MS;
    return (uint32_t)MIN(limit_ms, target_seed_timeout_ms(campaign->settings));
}

/* Any input may be the first of a process. If that run timed out, so would the next process's. */
static uint32_t choose_timeout_ms(const struct campaign *campaign, const struct survey *survey)
{
    if (campaign->settings->timeout.given)
        return campaign->settings->timeout.ms;
    uint32_t warm_ms = campaign->store.output.resumed_timeout_ms;
    if (!warm_ms)
        warm_ms = automatic_timeout_ms(campaign, survey->total_ns / MAX(survey->timed, 1),
                                       survey->slowest_ns);
    uint32_t cold_ms = survey->cold_ns > 0 ? automatic_timeout_ms(campaign, survey->cold_ns, 0) : 0;
    return MAX(MAX(warm_ms, cold_ms), campaign->clock.is_virtual ? VIRTUAL_MIN_TIMEOUT_MS : 0);
}

static void get_ready(struct campaign *campaign, const struct survey *survey)
{
    const struct queue *queue = &campaign->store.queue;
    campaign->faults.timeout_ms = choose_timeout_ms(campaign, survey);
    search_on_seeds(campaign->search);
    campaign->ending.last_find_ns = clock_now_ns() - campaign->clock.started_ns;
    campaign->seeds_have_run = true;
    if (survey->bad > 0)
        log_warning("Skipped %zu of %zu test cases.", survey->bad, survey->bad + queue->usable);
    if (executor_status(campaign->executor)->map_edges >= MAP_MAX_EDGES &&
        executor_status(campaign->executor)->has_counters)
        log_warning("The program has over %u edges, so some share a counter. AFL_LLVM_ALLOWLIST "
                    "can leave parts of it out.",
                    MAP_MAX_EDGES);
    log_success("Usable seeds: %zu, with %u edges. The timeout is %u ms.", queue->usable,
                campaign->feedback.edges_found, campaign->faults.timeout_ms);
    campaign_check(campaign, faults_recall(&campaign->faults, campaign->err));
    campaign_clock_catch_up(&campaign->clock);
}

void dry_run(struct runner *runner)
{
    struct campaign *campaign = runner_campaign(runner);
    const struct settings *settings = campaign->settings;
    const struct queue *queue = &campaign->store.queue;
    struct survey survey = { 0 };
    campaign->faults.timeout_ms = target_seed_timeout_ms(settings);
    if (!settings->timeout.given)
        campaign->faults.timeout_ms =
            MAX(campaign->faults.timeout_ms, campaign->store.output.resumed_timeout_ms);

    if (settings->bitmap_path)
        load_bitmap(campaign, settings->bitmap_path);
    run_seeds(runner, &survey, 0);
    calibrate_first_seeds(runner, &survey);
    if (queue->usable == 0 && !campaign_is_finished(campaign) && !settings->crash_exploration)
        make_up_seed(runner, &survey);

    if (campaign_is_finished(campaign))
        return;
    if (queue->usable == 0)
        fail_for_lack_of_seeds(campaign, &survey);
    else if (queue->total_edges == 0 && !settings->target.uninstrumented &&
             !may_reject_seeds(campaign))
        fail_for_lack_of_coverage(campaign);
    else
        get_ready(campaign, &survey);
}
