/* MobFuzz: a coverage-guided fuzzer that also pursues speed, stack depth and matched comparison
 * bytes. Read fuzz() first: it is Algorithm 1 of the paper (Zhang et al., NDSS 2022). The rest of
 * this file opens what it needs and closes it again. docs/fuzzing.md explains the stages. */
#include <stdlib.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/stop.h"
#include "mobfuzz_mpmab.h"
#include "mobfuzz_nic.h"
#include "report/report.h"
#include "settings/host.h"
#include "settings/settings.h"
#include "stages/calibrate.h"
#include "stages/checkpoint.h"
#include "stages/compare_stage.h"
#include "stages/deterministic.h"
#include "stages/dry_run.h"
#include "stages/havoc_stage.h"
#include "stages/monitor.h"
#include "stages/nic_stage.h"
#include "stages/runner.h"
#include "stages/sync_stage.h"
#include "stages/target_setup.h"
#include "stages/trim.h"
#include "stages/visit.h"

/* The bandit chooses which objectives the round pursues, and their record holders are favoured. */
static void begin_round(struct runner *runner)
{
    mpmab_begin_round(runner->bandit, runner->clock.now_ns, runner->rng);
    favoured_choose(&runner->store->queue.favoured, mpmab_favoured_objectives(runner->bandit));
}

/* The bandit is rewarded. If an objective has dropped, NIC breeds inputs to raise it again. */
static void turn_round(struct runner *runner, struct nic_learning *learning,
                       struct monitor *monitor)
{
    struct mpmab_round round = mpmab_end_round(runner->bandit, runner->clock.now_ns);
    bool starts_nic = round.wants_nic && nic_is_enabled(runner->settings);
    monitor_round(monitor, &round, starts_nic);
    begin_round(runner);
    if (starts_nic)
        stage_nic(runner, learning, round.played);
}

/* Every stage runs its inputs through the runner, which keeps those that do something new. */
static void fuzz(struct runner *runner, struct nic_learning *learning, struct monitor *monitor)
{
    struct solver solver = { 0 };
    struct walk walk = { 0 };
    struct importer importer;
    importer_open(&importer, runner);

    while (!runner_is_finished(runner)) {
        if (runner->clock.now_ns >= mpmab_round_deadline_ns(runner->bandit))
            turn_round(runner, learning, monitor);

        struct entry *entry = visit_begin(runner);
        if (!entry)
            continue;
        stage_calibrate(runner, entry);
        stage_trim(runner, entry);
        stage_compare(runner, &solver, entry);
        stage_deterministic(runner, &walk, entry);
        stage_havoc(runner, entry, visit_energy(runner, entry));
        visit_end(runner, entry);

        stage_sync(runner, &importer);
    }

    importer_close(&importer, runner);
    walk_free(&walk);
    solver_free(&solver);
}

static bool run_campaign(const struct settings *settings, struct store *store,
                         struct mutators *mutators, struct report *report, struct error *err)
{
    int core = host_prepare(&settings->host);
    struct executor *executor = target_start(settings, store, mutators, err);
    if (!executor)
        return false;

    struct mpmab bandit;
    struct nic_learning learning = { 0 };
    struct mpmab_config bandit_config = target_bandit_config(settings, executor);
    mpmab_init(&bandit, &bandit_config);

    struct runner runner;
    runner_init(&runner, settings, executor, store, mutators, &bandit, err);
    checkpoint_restore(&runner, &learning);
    stage_dry_run(&runner);
    begin_round(&runner);

    struct monitor monitor;
    monitor_start(&monitor, &runner, report, &learning, core);
    fuzz(&runner, &learning, &monitor);
    monitor_finish(&monitor);

    bool ok = !runner.failed;
    runner_free(&runner);
    return ok;
}

static bool open_and_run(const struct settings *settings, struct report *report, struct error *err)
{
    uint64_t any_seed = clock_now_ns() ^ (uint64_t)getpid() << 32;
    struct rng rng = rng_from_seed(settings->seed.given ? settings->seed.value : any_seed);
    struct mutators mutators;
    struct store store;

    bool ok = mutators_open(&mutators, &settings->mutation, &rng, err) &&
              store_open(&store, settings, &rng, err);
    if (ok) {
        ok = run_campaign(settings, &store, &mutators, report, err);
        store_close(&store);
    }
    mutators_close(&mutators);
    return ok;
}

int main(int argc, char **argv)
{
    struct error err;
    struct settings settings;
    struct report *report = report_create();
    stop_catch_signals();

    enum options_result parsed = settings_parse(&settings, argc, argv, &err);
    bool ok = parsed == OPTIONS_PARSED ? open_and_run(&settings, report, &err)
                                       : parsed == OPTIONS_ANSWERED;
    int status = ok ? EXIT_SUCCESS : error_report(&err);
    report_destroy(report);
    return status;
}
