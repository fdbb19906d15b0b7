/* MobFuzz: a coverage-guided fuzzer that also pursues speed, stack depth and matched comparison
 * bytes. Read fuzz() first: it is Algorithm 1 of the paper (Zhang et al., NDSS 2022). The rest of
 * this file opens what it needs and closes it again. docs/algorithm.md explains the search. */
#include <stdlib.h>
#include <string.h>

#include "base/stop.h"
#include "campaign/monitor.h"
#include "campaign/start_up.h"
#include "campaign/target_setup.h"
#include "parallel/supervisor.h"
#include "report/aim_summary.h"
#include "report/summary.h"
#include "settings/command_line.h"
#include "stages/stages.h"
#include "tools/libfuzzer/command.h"

static void fuzz(struct campaign *campaign, struct stages *stages, struct monitor *monitor)
{
    struct search *search = campaign->search;
    while (!campaign_is_finished(campaign)) {
        /* Once a round, the bandit is rewarded and chooses the next combination of objectives. */
        if (search_round_is_over(search, campaign->clock.now_ns)) {
            struct mpmab_round round = search_end_round(search, campaign->clock.now_ns);
            if (monitor)
                monitor_round(monitor, &round);
            search_begin_round(search, campaign->clock.now_ns);
        }

        /* If an objective has dropped, or finds have stopped, NIC breeds inputs to raise it. */
        if (search_starts_nic(search, campaign->clock.now_ns)) {
            stages_run(stages, TRIGGER_NIC, NULL);
            search_end_nic(search);
        }

        /* A seed is chosen for that combination, and mutated for as many runs as its energy. The
         * runs that do something new join the queue. */
        struct entry *seed = campaign_begin_visit(campaign);
        if (seed)
            campaign_end_visit(campaign, stages_run(stages, TRIGGER_VISIT, seed));
    }
}

/* Returns the exit status, and fills err if that is EXIT_FAILURE. */
static int run_instance(const struct settings *settings, struct report *report,
                        struct name_list *folders, struct error *err)
{
    struct campaign *campaign = campaign_open(settings, folders, err);
    if (!campaign)
        return EXIT_FAILURE;
    struct runner *runner = runner_create(campaign);
    struct stages *stages = stages_create(runner);
    struct monitor monitor;
    campaign_begin(runner);
    monitor_start(&monitor, runner, report);
    stages_open(stages);

    fuzz(campaign, stages, &monitor);

    stages_destroy(stages);
    monitor_finish(&monitor);
    int status = campaign_exit_status(campaign);
    runner_destroy(runner);
    campaign_close(campaign);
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
    if (status != EXIT_FAILURE)
        aim_summary_log(&folders);
    status = summary_write(settings, &folders, status, err);
    name_list_free(&folders);
    return status;
}

int main(int argc, char **argv)
{
    if (argc > 1 && strcmp(argv[1], LIBFUZZER_OPTION) == 0)
        return libfuzzer_main(argv + 2, fuzz);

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
    aim_list_free(&settings.aims);
    report_destroy(report);
    return status;
}
