#include "campaign/start_up.h"

#include <stdlib.h>
#include <unistd.h>

#include "campaign/aiming.h"
#include "campaign/checkpoint.h"
#include "campaign/dry_run.h"
#include "campaign/sanitizer_builds.h"
#include "campaign/target_setup.h"
#include "settings/host.h"

static void connect_parts(struct campaign *campaign, const struct strategy *strategy)
{
    const struct settings *settings = campaign->settings;
    bool must_repeat = settings->seed.given && settings->stop.after_runs > 0;
    campaign->clock = campaign_clock_start(must_repeat);
    campaign->totals = totals_start();
    campaign->stage = (struct current_stage){ .totals = campaign->totals.stages, .step = "seeds" };
    campaign->ending.runs_left = settings->stop.after_runs ? settings->stop.after_runs : UINT64_MAX;
    campaign->faults = (struct faults){
        .executor = campaign->executor,
        .findings = &campaign->store.findings,
        .feedback = &campaign->feedback,
        .hang_timeout_ms = settings->hang_timeout_ms ? settings->hang_timeout_ms : HANG_TIMEOUT_MS,
        .crash_command = settings->crash_command,
        .retry_timeouts = must_repeat,
        .started_ns = clock_now_ns(),
        .reruns = { RERUN_TIME_PERCENT, RERUN_ADVANCE_NS, 0 },
        .overflows = overflows_start(),
    };
    campaign->search = search_create(strategy, &campaign->store.queue, &campaign->faults.overflows,
                                     &campaign->rng);
    feedback_init(&campaign->feedback, executor_seen(campaign->executor),
                  strategy->bandit.objectives);
    if (strategy->has[FEATURE_SUMS])
        feedback_watch_sums(&campaign->feedback);
}

struct campaign *campaign_open(const struct settings *settings, struct name_list *folders,
                               struct error *err)
{
    struct campaign *campaign = memory_alloc(1, sizeof *campaign);
    struct strategy strategy = settings->strategy;
    uint64_t any_seed = clock_now_ns() ^ (uint64_t)getpid() << 32;
    campaign->settings = settings;
    campaign->err = err;
    campaign->rng = rng_from_seed(settings->seed.given ? settings->seed.value : any_seed);

    if (mutators_open(&campaign->mutators, &settings->mutation, settings->target.input_kind,
                      &campaign->rng, err) &&
        store_open(&campaign->store, settings, &campaign->rng, err)) {
        name_list_add(folders, campaign->store.output.path);
        campaign->core = host_prepare(&settings->host);
        campaign->executor = target_start(settings, &campaign->store, &campaign->mutators, err);
        if (campaign->executor &&
            target_choose_objectives(settings, campaign->executor, &strategy.bandit, err) &&
            aiming_find(&campaign->aims, settings, campaign->executor, err) &&
            aiming_choose_objective(&campaign->aims, settings, &strategy.bandit.objectives, err)) {
            if (campaign->mutators.has_only_harness)
                strategy.has[FEATURE_TRIM] = strategy.has[FEATURE_INPUT_TO_STATE] =
                    strategy.has[FEATURE_DETERMINISTIC] = false;
            connect_parts(campaign, &strategy);
            return campaign;
        }
        aims_free(&campaign->aims);
        executor_stop(campaign->executor);
        store_close(&campaign->store);
    }
    mutators_close(&campaign->mutators);
    free(campaign);
    return NULL;
}

void campaign_begin(struct runner *runner)
{
    struct campaign *campaign = runner_campaign(runner);
    checkpoint_restore(campaign);
    dry_run(runner);
    sanitizer_builds_open(campaign);
    campaign_clock_catch_up(&campaign->clock);
    search_begin_round(campaign->search, campaign->clock.now_ns);
}

void campaign_close(struct campaign *campaign)
{
    executor_stop(campaign->executor);
    search_destroy(campaign->search);
    aims_free(&campaign->aims);
    feedback_free(&campaign->feedback);
    faults_free(&campaign->faults);
    store_close(&campaign->store);
    mutators_close(&campaign->mutators);
    free(campaign);
}
