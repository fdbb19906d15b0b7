#include "campaign/monitor.h"

#include <stdlib.h>

#include "base/memory.h"
#include "campaign/checkpoint.h"
#include "stages/nic.h"

_Static_assert(STAGE_KIND_COUNT <= SNAPSHOT_MAX_STAGES, "every stage is reported");

static struct queue_figures queue_figures(const struct monitor *monitor)
{
    const struct store *store = monitor->runner->store;
    const struct queue *queue = &store->queue;
    return (struct queue_figures){ .total = queue->count,
                                   .favoured = queue->favoured.count,
                                   .pending = queue->pending,
                                   .pending_favoured = queue->favoured.pending,
                                   .found = queue->found,
                                   .imported = queue->imported,
                                   .variable = queue->variable,
                                   .pareto = queue->front_size,
                                   .max_depth = queue->max_depth,
                                   .cycles_done = store->schedule.cycles_done,
                                   .current_id = monitor->current_id,
                                   .last_find_unix = monitor->runner->totals.last_find_unix };
}

static struct bandit_figures bandit_figures(const struct runner *runner)
{
    const struct mpmab *bandit = runner->bandit;
    uint64_t now_ns = runner->clock.now_ns;
    uint64_t deadline_ns = mpmab_round_deadline_ns(bandit);
    return (struct bandit_figures){
        .policy = bandit->config.policy,
        .objectives = bandit->config.objectives,
        .round = mpmab_round_so_far(bandit, now_ns),
        .round_left_ms = deadline_ns > now_ns ? (deadline_ns - now_ns) / NS_PER_MS : 0,
        .visits = bandit->visits,
        .clamped_visits = bandit->clamped_visits,
        .records = runner->feedback.records,
    };
}

static struct target_figures target_figures(const struct runner *runner)
{
    const struct executor_status *status = executor_status(runner->executor);
    return (struct target_figures){ .executor = executor_kind_names[status->kind],
                                    .executor_reason = status->reason,
                                    .has_counters = status->has_counters,
                                    .is_persistent = status->is_persistent,
                                    .is_deferred = status->is_deferred,
                                    .restarts = status->restarts,
                                    .timeout_ms = runner->timeout_ms,
                                    .slowest_run_ms = runner->totals.slowest_ns / NS_PER_MS };
}

static struct snapshot take_snapshot(const struct monitor *monitor)
{
    const struct runner *runner = monitor->runner;
    const struct totals *totals = &runner->totals;
    const struct stage_totals *nic = &totals->stages[STAGE_NIC];
    const struct finding_folder *findings = runner->store->findings.of;
    struct snapshot snapshot = {
        .earlier_run_time_ms = totals->earlier_run_time_ms,
        .runs = totals->runs,
        .runs_since_crash = totals->runs - totals->runs_at_last_crash,
        .stage = runner->stage.name,
        .stage_done = runner->stage.runs,
        .stage_total = runner->stage.planned_runs,
        .stage_count = STAGE_KIND_COUNT,
        .queue = queue_figures(monitor),
        .coverage = { .edges = runner->feedback.edges_found,
                      .variable_edges = runner->feedback.unstable_edges,
                      .map_edges = executor_status(runner->executor)->map_edges },
        .crashes = { findings[FINDING_CRASH].count, totals->crashes, totals->last_crash_unix },
        .hangs = { findings[FINDING_HANG].count, totals->timeouts, totals->last_hang_unix },
        .unconfirmed_crashes = findings[FINDING_UNCONFIRMED].count,
        .bandit = bandit_figures(runner),
        .nic = { nic_is_enabled(runner->settings), nic->starts, nic->runs, nic->finds,
                 totals->front_entries },
        .target = target_figures(runner),
    };
    for (size_t kind = 0; kind < STAGE_KIND_COUNT; kind++) {
        const struct stage_totals *stage = &totals->stages[kind];
        snapshot.stages[kind] = (struct stage_figures){ stage_names[kind], stage->runs,
                                                        stage->finds, stage->ns / NS_PER_MS };
    }
    return snapshot;
}

static void checkpoint_if_due(struct monitor *monitor)
{
    if (clock_now_ms() < monitor->checkpoint_due_ms)
        return;
    checkpoint_save(monitor->runner, monitor->learning);
    monitor->checkpoint_due_ms = clock_now_ms() + UINT64_C(1000) * CHECKPOINT_SECONDS;
}

static void on_heartbeat(void *context)
{
    struct monitor *monitor = context;
    struct runner *runner = monitor->runner;
    if (runner->stage.entry)
        monitor->current_id = runner->stage.entry->id;
    health_check(&monitor->health, runner);
    if (report_is_due(monitor->report)) {
        /* First, so that after a kill no counter is behind what the user has been told. */
        if (report_files_are_due(monitor->report))
            checkpoint_save_state(runner, monitor->learning);
        struct snapshot now = take_snapshot(monitor);
        if (!runner->failed &&
            runner_check(runner, report_update(monitor->report, &now, runner->err)))
            checkpoint_if_due(monitor);
    }
}

void monitor_start(struct monitor *monitor, struct runner *runner, struct report *report,
                   const struct nic_learning *learning, int core)
{
    *monitor = (struct monitor){
        .runner = runner, .report = report, .learning = learning, .health = health_start(runner)
    };
    checkpoint_if_due(monitor);
    if (runner->failed)
        return;
    struct snapshot now = take_snapshot(monitor);
    runner_check(runner, report_start(report, runner->settings, runner->store->output.path, core,
                                      &now, runner->err));
    runner->heartbeat = on_heartbeat;
    runner->heartbeat_context = monitor;
}

void monitor_round(struct monitor *monitor, const struct mpmab_round *round, bool starts_nic)
{
    struct runner *runner = monitor->runner;
    /* Rounds as short as an experiment's would be spent in saving. */
    if (runner->bandit->config.round_ns >= NS_PER_SECOND)
        checkpoint_save_state(runner, monitor->learning);
    struct snapshot now = take_snapshot(monitor);
    if (!runner->failed)
        runner_check(runner, report_round(monitor->report, round, starts_nic, &now, runner->err));
}

void monitor_finish(struct monitor *monitor)
{
    struct runner *runner = monitor->runner;
    checkpoint_save(runner, monitor->learning);
    if (!runner->failed)
        health_check(&monitor->health, runner);

    struct snapshot last = take_snapshot(monitor);
    char *executor_reason = text_copy(last.target.executor_reason);
    last.target.executor_reason = executor_reason;
    executor_stop(runner->executor); /* its peak memory is known only once it has ended */
    runner->executor = NULL;

    struct error later;
    struct error *err = runner->failed ? &later : runner->err;
    runner_check(runner, report_finish(monitor->report, &last, runner->finish_reason, err));
    free(executor_reason);
}
