#include "campaign/sanitizer_builds.h"

#include <stdlib.h>

#include "base/file.h"
#include "base/hash.h"
#include "base/log.h"
#include "base/numbers.h"
#include "base/stop.h"
#include "campaign/evaluate.h"
#include "campaign/target_setup.h"
#include "executor/word_list.h"

/* How much slower than the fast build a sanitizer build is at worst, for its timeout, and usually,
 * for the virtual clock. */
#define SANITIZER_TIMEOUT_FACTOR 10u
#define SANITIZER_VIRTUAL_FACTOR 3u

struct sanitizer_build {
    char **argv;
    struct executor *executor;
    struct feedback feedback;     /* only so that the target need not send every trace */
    struct fault_history crashes; /* its edges are not those of the fast build */
    struct hash_set blamed;       /* for a build without edges: the entries that led to a crash */
};

struct sanitizer_builds {
    struct sanitizer_build builds[PATH_LIST_MAX];
    size_t count;
};

static uint32_t timeout_ms(const struct campaign *campaign)
{
    return MAX(SANITIZER_TIMEOUT_FACTOR * campaign->faults.timeout_ms,
               campaign->faults.hang_timeout_ms);
}

/* Leaves the outcome as OK if a stop signal came first. */
static struct run_result *run_fresh(struct campaign *campaign, struct sanitizer_build *build,
                                    struct batch *alone, const uint8_t *input, size_t size)
{
    *alone = (struct batch){ .timeout_ms = timeout_ms(campaign), .fresh = true };
    batch_add(alone, input, size, 0);
    campaign_check(campaign, executor_run(build->executor, alone, campaign->err));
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

static void examine_crash(struct campaign *campaign, struct sanitizer_build *build,
                          const struct run *run, uint32_t source)
{
    if (run->result.lost_server || !is_new_crash(build, run->result.edges, source))
        return;
    struct batch alone;
    stop_postpone(true);
    bool repeats =
        run_fresh(campaign, build, &alone, run->input, run->size)->outcome == OUTCOME_CRASH;
    stop_postpone(false);
    batch_free(&alone);

    const struct origin origin = { .op = "sanitizer", .source = source };
    struct run crash = *run;
    crash.result.fresh = true;
    crash.result.edges = (struct trace){ 0 };
    if (repeats || run->result.fresh)
        evaluate_crash(campaign, &crash, &origin);
    else if (!campaign->ending.failed)
        campaign_check(campaign,
                       findings_save(&campaign->store.findings, FINDING_UNCONFIRMED, crash.input,
                                     crash.size, &crash.result, &origin, campaign->err));
}

static void run_through(struct runner *runner, struct sanitizer_build *build, struct batch *batch,
                        const uint32_t *sources)
{
    struct campaign *campaign = runner_campaign(runner);
    batch->done = 0;
    batch->timeout_ms = timeout_ms(campaign);
    for (size_t done = 0; done < batch->count && !campaign->ending.failed && !stop_requested();) {
        campaign_check(campaign, executor_run_some(build->executor, batch, campaign->err));
        for (; done < batch->done; done++) {
            struct run *run = &batch->runs[done];
            campaign->stage.totals->runs++;
            campaign->stage.runs++;
            for (unsigned i = 0; i < SANITIZER_VIRTUAL_FACTOR; i++)
                campaign_clock_charge(&campaign->clock, &run->result, run->size);
            if (run->result.outcome == OUTCOME_CRASH)
                examine_crash(campaign, build, run, sources[done]);
            else
                feedback_evaluate(&build->feedback, &run->result);
        }
        runner_pulse(runner);
    }
    struct batch *deaths = executor_deaths(build->executor);
    for (size_t i = 0; i < deaths->count; i++) {
        struct run death = deaths->runs[i];
        examine_crash(campaign, build, &death, sources[0]);
    }
    batch_clear(deaths);
}

bool sanitizer_builds_can_run(const struct runner *runner)
{
    const struct campaign *campaign = runner_campaign(runner);
    return campaign->sanitizer_builds && !campaign->ending.failed && !stop_requested();
}

void sanitizer_builds_run(struct runner *runner, struct batch *batch, const uint32_t *sources)
{
    struct sanitizer_builds *all = runner_campaign(runner)->sanitizer_builds;
    for (size_t i = 0; i < all->count; i++)
        run_through(runner, &all->builds[i], batch, sources);
    batch_clear(batch);
}

/* So that a resume does not save the same errors again. */
static void recall_crashes(struct campaign *campaign, struct sanitizer_build *build)
{
    const struct input_list *older = &campaign->store.findings.of[FINDING_CRASH].older;
    for (size_t i = 0; i < older->count && !campaign->ending.failed && !stop_requested(); i++) {
        struct error unreadable;
        struct batch alone = { 0 };
        size_t size;
        uint8_t *input = file_read(older->files[i].path, INPUT_MAX_BYTES, &size, &unreadable);
        const struct run_result *result =
            input ? run_fresh(campaign, build, &alone, input, size) : NULL;
        if (result && result->outcome == OUTCOME_CRASH) {
            fault_history_add(&build->crashes, result->edges);
            campaign->faults.has_crash = true;
        }
        batch_free(&alone);
        free(input);
    }
}

static bool open_build(struct sanitizer_build *build, struct campaign *campaign, const char *path)
{
    struct target_config config = campaign->settings->target;
    build->argv = word_list_with_first(config.argv, path);
    config.argv = build->argv;
    config.may_be_plain = true;
    config.memory_limit_bytes = 0;
    config.qemu = config.counts_heap = config.guards_heap = false;
    build->executor = target_start_build(&config, campaign->settings, &campaign->store.queue,
                                         &campaign->mutators, campaign->err);
    if (!build->executor)
        return false;

    const struct executor_status *status = executor_status(build->executor);
    feedback_init(&build->feedback, executor_seen(build->executor), 0);
    log_success("%s checks new inputs too, under the %s executor.", path,
                executor_kind_names[status->kind]);
    if (status->program_hash == executor_status(campaign->executor)->program_hash)
        log_warning("-w names the program itself. Give it a build made with AFL_USE_ASAN=1.");
    else if (!status->has_sanitizer)
        log_warning("%s has no memory sanitizer. Unless it has UBSan or other checks of its own, "
                    "build it with AFL_USE_ASAN=1.",
                    path);
    recall_crashes(campaign, build);
    return true;
}

void sanitizer_builds_open(struct campaign *campaign)
{
    const struct path_list *paths = &campaign->settings->sanitizer_builds;
    if (paths->count == 0 || !campaign->seeds_have_run)
        return;
    struct sanitizer_builds *all = campaign->sanitizer_builds = memory_alloc(1, sizeof *all);
    for (size_t i = 0; i < paths->count && !campaign->ending.failed; i++)
        campaign_check(campaign, open_build(&all->builds[all->count++], campaign, paths->paths[i]));
}

void sanitizer_builds_close(struct campaign *campaign)
{
    struct sanitizer_builds *all = campaign->sanitizer_builds;
    for (size_t i = 0; all && i < all->count; i++) {
        struct sanitizer_build *build = &all->builds[i];
        executor_stop(build->executor);
        feedback_free(&build->feedback);
        fault_history_free(&build->crashes);
        hash_set_free(&build->blamed);
        free(build->argv);
    }
    free(all);
}
