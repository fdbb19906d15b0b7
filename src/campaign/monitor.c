#include "campaign/monitor.h"

#include <stdlib.h>

#include "base/memory.h"
#include "campaign/checkpoint.h"
#include "campaign/sanitizer_builds.h"

_Static_assert(STAGES_MAX <= SNAPSHOT_MAX_STAGES, "every stage is reported");

static struct queue_figures queue_figures(const struct monitor *monitor)
{
    const struct store *store = &monitor->campaign->store;
    const struct queue *queue = &store->queue;
    const struct queue_order *order = &monitor->campaign->search->order;
    return (struct queue_figures){ .total = queue->count,
                                   .favoured = queue->favoured.count,
                                   .pending = queue->pending,
                                   .pending_favoured = queue->favoured.pending,
                                   .found = queue->found,
                                   .imported = queue->imported,
                                   .variable = queue->variable,
                                   .pareto = queue->front_size,
                                   .max_depth = queue->max_depth,
                                   .cycles_done = order->cycles_done,
                                   .cycles_without_finds = order->cycles_without_finds,
                                   .current_id = monitor->current_id,
                                   .last_find_unix = monitor->campaign->totals.last_find_unix };
}

static struct bandit_figures bandit_figures(const struct campaign *campaign)
{
    const struct mpmab *bandit = &campaign->search->bandit;
    uint64_t now_ns = campaign->clock.now_ns;
    uint64_t deadline_ns = mpmab_round_deadline_ns(bandit);
    return (struct bandit_figures){
        .policy = campaign->search->strategy.policy,
        .objectives = bandit->config.objectives,
        .round = mpmab_round_so_far(bandit, now_ns),
        .round_left_ms = deadline_ns > now_ns ? (deadline_ns - now_ns) / NS_PER_MS : 0,
        .visits = bandit->visits,
        .clamped_visits = bandit->clamped_visits,
        .records = campaign->feedback.records,
    };
}

static struct target_figures target_figures(const struct campaign *campaign)
{
    const struct executor_status *status = executor_status(campaign->executor);
    return (struct target_figures){ .executor = executor_kind_names[status->kind],
                                    .executor_reason = status->reason,
                                    .has_counters = status->has_counters,
                                    .is_persistent = status->is_persistent,
                                    .is_deferred = status->is_deferred,
                                    .restarts = status->restarts,
                                    .timeout_ms = campaign->faults.timeout_ms,
                                    .slowest_run_ms = campaign->totals.slowest_ns / NS_PER_MS };
}

static struct snapshot take_snapshot(const struct monitor *monitor)
{
    struct campaign *campaign = monitor->campaign;
    struct totals *totals = &campaign->totals;
    const struct stage_totals *nic = totals_of_stage(totals, "nic");
    const struct finding_folder *findings = campaign->store.findings.of;
    struct snapshot snapshot = {
        .earlier_run_time_ms = totals->earlier_run_time_ms,
        .runs = totals->runs,
        .runs_since_crash = totals->runs - totals->runs_at_last_crash,
        .stage = campaign->stage.step,
        .stage_done = campaign->stage.runs,
        .stage_total = campaign->stage.planned_runs,
        .stage_count = totals->stage_count,
        .queue = queue_figures(monitor),
        .coverage = { .edges = campaign->feedback.edges_found,
                      .variable_edges = campaign->feedback.unstable_edges,
                      .map_edges = executor_status(campaign->executor)->map_edges },
        .crashes = { findings[FINDING_CRASH].count, totals->crashes, totals->last_crash_unix },
        .hangs = { findings[FINDING_HANG].count, totals->timeouts, totals->last_hang_unix },
        .unconfirmed_crashes = findings[FINDING_UNCONFIRMED].count,
        .aims_total = campaign->aims.found.count,
        .aims_reached = aims_count_reached(&campaign->aims),
        .bandit = bandit_figures(campaign),
        .nic = { campaign->search->strategy.has[FEATURE_NIC], nic->starts, nic->runs, nic->finds,
                 totals->front_entries },
        .target = target_figures(campaign),
    };
    for (size_t i = 0; i < totals->stage_count; i++) {
        const struct stage_totals *stage = &totals->stages[i];
        snapshot.stages[i] =
            (struct stage_figures){ stage->name, stage->runs, stage->finds, stage->ns / NS_PER_MS };
    }
    return snapshot;
}

static void checkpoint_if_due(struct monitor *monitor)
{
    if (clock_now_ms() < monitor->checkpoint_due_ms)
        return;
    checkpoint_save(monitor->campaign);
    monitor->checkpoint_due_ms = clock_now_ms() + UINT64_C(1000) * CHECKPOINT_SECONDS;
}

static void on_heartbeat(void *context)
{
    struct monitor *monitor = context;
    struct campaign *campaign = monitor->campaign;
    if (campaign->stage.entry)
        monitor->current_id = campaign->stage.entry->id;
    health_check(&monitor->health, campaign);
    if (report_is_due(monitor->report)) {
        /* First, so that after a kill no counter is behind what the user has been told. */
        if (report_files_are_due(monitor->report))
            checkpoint_save_state(campaign);
        struct snapshot now = take_snapshot(monitor);
        if (!campaign->ending.failed &&
            campaign_check(campaign, report_update(monitor->report, &now, campaign->err)))
            checkpoint_if_due(monitor);
    }
}

void monitor_start(struct monitor *monitor, struct runner *runner, struct report *report)
{
    struct campaign *campaign = runner_campaign(runner);
    *monitor = (struct monitor){ .campaign = campaign,
                                 .report = report,
                                 .health = health_start(campaign) };
    checkpoint_if_due(monitor);
    if (campaign->ending.failed)
        return;
    struct snapshot now = take_snapshot(monitor);
    campaign_check(campaign, report_start(report, campaign->settings, campaign->store.output.path,
                                          campaign->core, &now, campaign->err));
    runner_set_heartbeat(runner, on_heartbeat, monitor);
}

void monitor_round(struct monitor *monitor, const struct mpmab_round *round)
{
    struct campaign *campaign = monitor->campaign;
    /* Rounds as short as an experiment's would be spent in saving. */
    if (campaign->search->bandit.config.round_ns >= NS_PER_SECOND)
        checkpoint_save_state(campaign);
    struct snapshot now = take_snapshot(monitor);
    if (!campaign->ending.failed)
        campaign_check(campaign,
                       report_round(monitor->report, round, round->wants_nic, &now, campaign->err));
}

void monitor_finish(struct monitor *monitor)
{
    struct campaign *campaign = monitor->campaign;
    checkpoint_save(campaign);
    if (!campaign->ending.failed)
        health_check(&monitor->health, campaign);

    struct snapshot last = take_snapshot(monitor);
    char *executor_reason = text_copy(last.target.executor_reason);
    last.target.executor_reason = executor_reason;
    sanitizer_builds_close(campaign);
    executor_stop(campaign->executor); /* its peak memory is known only once it has ended */
    campaign->executor = NULL;

    struct error later;
    struct error *err = campaign->ending.failed ? &later : campaign->err;
    campaign_check(campaign, report_finish(monitor->report, &last, campaign->ending.reason, err));
    free(executor_reason);
}
