#include "report/report.h"

#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "config.h"
#include "report/history.h"
#include "report/lines.h"
#include "report/screen.h"
#include "report/stats_file.h"
#include "report/statsd.h"
#include "report/terminal.h"

struct report {
    struct terminal *terminal; /* NULL in a supervised instance */
    struct instance_figures *shared;
    struct history history;
    struct statsd statsd;
    struct status status; /* its strings are good only within the call that observed them */
    struct speedometer speedometer;
    bool is_started;
    bool has_screen;

    uint64_t created_ms;
    uint64_t next_tick_ms;
    uint64_t next_files_ms;
    uint64_t next_line_ms;
    uint64_t next_metrics_ms;
};

struct report *report_create(struct instance_figures *shared)
{
    struct report *report = memory_alloc(1, sizeof *report);
    report->shared = shared;
    report->terminal = shared ? NULL : terminal_create();
    report->created_ms = clock_now_ms();
    report->status.pid = (uint64_t)getpid();
    report->status.started_unix = clock_unix_seconds();
    return report;
}

void report_destroy(struct report *report)
{
    history_close(&report->history);
    statsd_close(&report->statsd);
    if (report->terminal)
        terminal_destroy(report->terminal);
    free(report);
}

struct terminal *report_terminal(struct report *report)
{
    return report->terminal;
}

static const char *or_empty(const char *text)
{
    return text ? text : "";
}

static uint64_t peak_rss_mib_of_children(void)
{
    struct rusage usage = { 0 };
    getrusage(RUSAGE_CHILDREN, &usage);
    return (uint64_t)usage.ru_maxrss / 1024;
}

/* Brings the status up to date, and returns the time. */
static uint64_t observe(struct report *report, const struct snapshot *now)
{
    uint64_t now_ms = clock_now_ms();
    struct status *status = &report->status;
    status->now = *now;
    status->now.stage = or_empty(now->stage);
    status->now.target.executor = or_empty(now->target.executor);
    status->now.target.executor_reason = or_empty(now->target.executor_reason);
    for (size_t i = 0; i < now->stage_count; i++)
        status->now.stages[i].name = or_empty(now->stages[i].name);

    status->now_unix = clock_unix_seconds();
    status->run_time_ms = now->earlier_run_time_ms + now_ms - report->created_ms;
    status->peak_rss_mib = peak_rss_mib_of_children();
    status->runs_per_second = speedometer_read(&report->speedometer, now->runs, now_ms);
    if (report->speedometer.recent_ms < REPORT_TICK_MS)
        status->runs_per_second = 1000 * (double)now->runs / (double)MAX(status->run_time_ms, 1);
    if (report->shared)
        instance_figures_update(report->shared, status);
    return now_ms;
}

static bool write_files(struct report *report, uint64_t now_ms, bool is_last, struct error *err)
{
    report->next_files_ms = now_ms + REPORT_FILES_MS;
    if (!stats_file_write(&report->status, err))
        return false;
    bool wants_row = is_last || history_has_news(&report->history, &report->status);
    return !wants_row || history_plot(&report->history, &report->status, err);
}

static void paint(struct canvas *canvas, const void *status, const char *warning)
{
    screen_draw(canvas, status, warning);
}

static void show(struct report *report, uint64_t now_ms)
{
    report->next_tick_ms = now_ms + REPORT_TICK_MS;
    if (now_ms >= report->next_metrics_ms) {
        statsd_send(&report->statsd, &report->status);
        report->next_metrics_ms = now_ms + STATSD_PERIOD_MS;
    }
    if (report->has_screen) {
        terminal_draw(report->terminal, (struct scene){ paint, &report->status });
    } else if (now_ms >= report->next_line_ms) {
        lines_log_status(&report->status);
        report->next_line_ms = now_ms + lines_gap_ms(now_ms - report->created_ms);
    }
}

bool report_start(struct report *report, const struct settings *settings, const char *folder,
                  int core, const struct snapshot *now, struct error *err)
{
    report->status.settings = settings;
    report->status.folder = folder;
    report->status.core = core;
    report->has_screen = report->terminal && !settings->no_screen && terminal_can_draw();
    report->speedometer =
        (struct speedometer){ .last_count = now->runs, .last_ms = clock_now_ms() };

    uint64_t now_ms = observe(report, now);
    if (!history_open(&report->history, &report->status, err) ||
        !write_files(report, now_ms, false, err))
        return false;
    statsd_open(&report->statsd, &settings->statsd);
    report->is_started = true;
    report->next_line_ms = now_ms + lines_gap_ms(0);
    show(report, now_ms);
    return true;
}

bool report_is_due(const struct report *report)
{
    return report->is_started && clock_now_ms() >= report->next_tick_ms;
}

bool report_files_are_due(const struct report *report)
{
    return clock_now_ms() >= report->next_files_ms;
}

bool report_update(struct report *report, const struct snapshot *now, struct error *err)
{
    uint64_t now_ms = observe(report, now);
    show(report, now_ms);
    return now_ms < report->next_files_ms || write_files(report, now_ms, false, err);
}

bool report_round(struct report *report, const struct mpmab_round *round, bool starts_nic,
                  const struct snapshot *now, struct error *err)
{
    observe(report, now);
    return history_add_round(&report->history, round, starts_nic, &report->status, err);
}

bool report_finish(struct report *report, const struct snapshot *now, const char *reason,
                   struct error *err)
{
    if (!report->is_started)
        return true;
    report->is_started = false;
    uint64_t now_ms = observe(report, now);
    if (report->has_screen)
        terminal_draw_last(report->terminal, (struct scene){ paint, &report->status });
    statsd_send(&report->statsd, &report->status);
    lines_log_summary(&report->status, reason);
    return write_files(report, now_ms, true, err);
}
