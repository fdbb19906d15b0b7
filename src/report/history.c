#include "report/history.h"

#include <inttypes.h>
#include <stdarg.h>
#include <string.h>

#include "feedback/objectives.h"

/* plot_data gets a row this often even if no counter moves, so that a plot reaches the present. */
#define REPORT_PLOT_QUIET_MS 60000

static const char plot_header[] =
    "# unix_time, cycles_done, cur_path, paths_total, pending_total, pending_favs, map_size, "
    "unique_crashes, unique_hangs, max_depth, execs_per_sec\n";

struct row {
    char text[1024];
};

__attribute__((format(printf, 2, 3))) static void add(struct row *row, const char *format, ...)
{
    size_t used = strlen(row->text);
    va_list args;
    va_start(args, format);
    vsnprintf(row->text + used, sizeof row->text - used, format, args);
    va_end(args);
}

/* The columns of plot_data between the time and the speed. */
static struct words plot_counters(const struct status *status)
{
    const struct snapshot *now = &status->now;
    return words_format("%" PRIu64 ", %" PRIu64 ", %" PRIu64 ", %" PRIu64 ", %" PRIu64
                        ", %.2f%%, %" PRIu64 ", %" PRIu64 ", %" PRIu64,
                        now->queue.cycles_done, now->queue.current_id, now->queue.total,
                        now->queue.pending, now->queue.pending_favoured,
                        status_coverage_percent(status), now->crashes.saved, now->hangs.saved,
                        now->queue.max_depth);
}

bool history_has_news(const struct history *history, const struct status *status)
{
    return status->run_time_ms - history->plotted_ms >= REPORT_PLOT_QUIET_MS ||
           strcmp(plot_counters(status).text, history->plotted_counters.text) != 0;
}

bool history_plot(struct history *history, const struct status *status, struct error *err)
{
    history->plotted_counters = plot_counters(status);
    history->plotted_ms = status->run_time_ms;

    struct row row = { "" };
    add(&row, "%" PRIu64 ", %s, %.2f\n", status->now_unix, history->plotted_counters.text,
        status->runs_per_second);
    return series_append(&history->plot, row.text, err);
}

static struct row rounds_header(const struct status *status)
{
    struct row row = { "round,combination" };
    for (unsigned i = 0; i < USUAL_OBJECTIVE_COUNT; i++)
        add(&row, ",%s", objective_at(i)->name);
    add(&row, ",nic,run_time,unix_time,runs,finds,edges,queue,crashes");
    for (unsigned i = 0; i < USUAL_OBJECTIVE_COUNT; i++)
        add(&row, ",%s", status_record_key(i).text);
    for (unsigned i = USUAL_OBJECTIVE_COUNT; i < objective_count(); i++)
        if (status_shows(status, i))
            add(&row, ",%s,%s", objective_at(i)->name, status_record_key(i).text);
    add(&row, "\n");
    return row;
}

bool history_add_round(struct history *history, const struct mpmab_round *round, bool starts_nic,
                       const struct status *status, struct error *err)
{
    const struct snapshot *now = &status->now;
    uint64_t finds = now->queue.found - history->found_before_round;
    history->found_before_round = now->queue.found;

    struct row row = { "" };
    add(&row, "%" PRIu64 ",%s", round->number, combination_name(round->played).text);
    for (unsigned i = 0; i < USUAL_OBJECTIVE_COUNT; i++)
        add(&row, ",%.2f", i == OBJECTIVE_SPEED ? round->runs_per_second : round->values.value[i]);
    add(&row, ",%d,%.3f,%" PRIu64, starts_nic, (double)status->run_time_ms / 1000,
        status->now_unix);
    add(&row, ",%" PRIu64 ",%" PRIu64 ",%" PRIu64 ",%" PRIu64 ",%" PRIu64, round->runs, finds,
        now->coverage.edges, now->queue.total, now->crashes.saved);
    for (unsigned i = 0; i < USUAL_OBJECTIVE_COUNT; i++)
        add(&row, ",%" PRIu64, status_record(status, i));
    for (unsigned i = USUAL_OBJECTIVE_COUNT; i < objective_count(); i++)
        if (status_shows(status, i))
            add(&row, ",%.2f,%" PRIu64, round->values.value[i], status_record(status, i));
    add(&row, "\n");
    return series_append(&history->rounds, row.text, err);
}

bool history_open(struct history *history, const struct status *status, struct error *err)
{
    *history = (struct history){ .found_before_round = status->now.queue.found };
    return series_open(&history->plot, status->folder, "plot_data", plot_header, err) &&
           series_open(&history->rounds, status->folder, "rounds.csv", rounds_header(status).text,
                       err);
}

void history_close(struct history *history)
{
    series_close(&history->plot);
    series_close(&history->rounds);
}
