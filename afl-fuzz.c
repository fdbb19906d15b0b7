/* MobFuzz: a coverage-guided fuzzer that also pursues speed, stack depth and matched comparison
 * bytes. Read fuzz() first: it is Algorithm 1 of the paper (Zhang et al., NDSS 2022). The rest of
 * this file opens what it needs and closes it again. docs/fuzzing.md explains the stages. */
#include <stdlib.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/stop.h"
#include "campaign/calibration.h"
#include "campaign/checkpoint.h"
#include "campaign/dry_run.h"
#include "campaign/monitor.h"
#include "campaign/runner.h"
#include "campaign/target_setup.h"
#include "mobfuzz_mpmab.h"
#include "mobfuzz_nic.h"
#include "parallel/supervisor.h"
#include "report/report.h"
#include "report/summary.h"
#include "settings/host.h"
#include "settings/settings.h"
#include "stages/deterministic.h"
#include "stages/havoc.h"
#include "stages/input_to_state.h"
#include "stages/nic.h"
#include "stages/sanitizer.h"
#include "stages/sync.h"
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
static void fuzz(struct runner *runner, struct nic_learning *learning, struct monitor *monitor,
                 struct sanitizers *sanitizers)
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
        stage_sanitize(runner, sanitizers);
        visit_end(runner, entry);

        stage_sync(runner, &importer);
    }

    importer_close(&importer, runner);
    stage_sanitize_the_rest(runner, sanitizers);
    walk_free(&walk);
    solver_free(&solver);
}

/* These return the exit status, and fill err if that is EXIT_FAILURE. */

static int run_campaign(const struct settings *settings, struct store *store,
                        struct mutators *mutators, struct report *report, struct error *err)
{
    int core = host_prepare(&settings->host);
    struct executor *executor = target_start(settings, store, mutators, err);
    if (!executor)
        return EXIT_FAILURE;

    struct mpmab_config bandit_config;
    if (!target_choose_objectives(settings, executor, &bandit_config, err)) {
        executor_stop(executor);
        return EXIT_FAILURE;
    }
    struct mpmab bandit;
    struct nic_learning learning = { 0 };
    mpmab_init(&bandit, &bandit_config);

    struct runner runner;
    runner_init(&runner, settings, executor, store, mutators, &bandit, err);
    checkpoint_restore(&runner, &learning);
    stage_dry_run(&runner);
    struct sanitizers sanitizers;
    sanitizers_open(&sanitizers, &runner);
    begin_round(&runner);

    struct monitor monitor;
    monitor_start(&monitor, &runner, report, &learning, core);
    fuzz(&runner, &learning, &monitor, &sanitizers);
    sanitizers_close(&sanitizers);
    monitor_finish(&monitor);

    int status = runner_exit_status(&runner);
    runner_free(&runner);
    return status;
}

static int run_instance(const struct settings *settings, struct report *report,
                        struct name_list *folders, struct error *err)
{
    uint64_t any_seed = clock_now_ns() ^ (uint64_t)getpid() << 32;
    struct rng rng = rng_from_seed(settings->seed.given ? settings->seed.value : any_seed);
    struct mutators mutators;
    struct store store;

    int status = EXIT_FAILURE;
    if (mutators_open(&mutators, &settings->mutation, &rng, err) &&
        store_open(&store, settings, &rng, err)) {
        name_list_add(folders, store.output.path);
        status = run_campaign(settings, &store, &mutators, report, err);
        store_close(&store);
    }
    mutators_close(&mutators);
    return status;
}

static int run(const struct settings *settings, struct report *report, struct error *err)
{
    struct name_list folders = { 0 };
    int status = EXIT_FAILURE;
    if (target_try(settings, err))
        status = settings->sync.jobs ? supervisor_run(settings, report_terminal(report),
                                                      run_instance, &folders, err)
                                     : run_instance(settings, report, &folders, err);
    status = summary_write(settings, &folders, status, err);
    name_list_free(&folders);
    return status;
}

int main(int argc, char **argv)
{
    struct error err;
    struct settings settings;
    struct report *report = report_create(NULL);
    stop_catch_signals();

    enum options_result parsed = settings_parse(&settings, argc, argv, &err);
    int status = parsed == OPTIONS_ANSWERED ? EXIT_SUCCESS : EXIT_FAILURE;
    if (parsed == OPTIONS_PARSED)
        status = run(&settings, report, &err);
    if (status == EXIT_FAILURE)
        error_report(&err);
    report_destroy(report);
    return status;
}
