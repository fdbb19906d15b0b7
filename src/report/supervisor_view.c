#include "report/supervisor_view.h"

#include <stdio.h>
#include <string.h>

#include "base/log.h"
#include "base/numbers.h"
#include "config.h"
#include "feedback/objectives.h"
#include "report/screen.h"

#define ROW_FORMAT " %-14.14s %9s %6s %7s %6s %7s %5s  %.100s"

/* The title, the headings and the total, and the rules and blank lines between. */
#define FRAME_ROWS 6u

void instance_figures_update(struct instance_figures *instance, const struct status *status)
{
    const struct snapshot *now = &status->now;
    snprintf(instance->executor, sizeof instance->executor, "%s", now->target.executor);
    instance->combination = words_format("%.100s", combination_name(now->bandit.round.played).text);
    instance->runs_per_second = status->runs_per_second;
    instance->runs = now->runs;
    instance->edges = now->coverage.edges;
    instance->queue = now->queue.total;
    instance->imported = now->queue.imported;
    instance->crashes = now->crashes.saved;
    instance->hangs = now->hangs.saved;
    instance->has_started = true;
}

/* The instances share their finds, so for edges and the queue the best of them stands for all. */
static struct instance_figures total_of(const struct supervisor_view *view)
{
    struct instance_figures total = { .name = "all" };
    for (size_t i = 0; i < view->count; i++) {
        const struct instance_figures *instance = &view->instances[i];
        total.runs_per_second += instance->is_running ? instance->runs_per_second : 0;
        total.runs += instance->runs;
        total.edges = MAX(total.edges, instance->edges);
        total.queue = MAX(total.queue, instance->queue);
        total.imported += instance->imported;
        total.crashes += instance->crashes;
        total.hangs += instance->hangs;
        total.restarts += instance->restarts;
    }
    return total;
}

static void draw_line(struct canvas *canvas, enum style style, struct words line)
{
    canvas_text(canvas, style, line.text, canvas->width);
    canvas_end_line(canvas);
}

static void draw_rule(struct canvas *canvas)
{
    canvas_fill(canvas, STYLE_FAINT, canvas->utf8 ? "─" : "-", MIN(canvas->width, 80));
    canvas_end_line(canvas);
}

static struct words row_of(const struct instance_figures *instance, const char *note)
{
    /* The end of a long name is what tells it from the others. */
    size_t length = strlen(instance->name);
    return words_format(ROW_FORMAT, instance->name + (length > 14 ? length - 14 : 0),
                        words_real(instance->runs_per_second).text,
                        words_brief(instance->runs).text, words_count(instance->edges).text,
                        words_brief(instance->queue).text, words_brief(instance->crashes).text,
                        words_brief(instance->hangs).text, note);
}

static const char *note_on(const struct instance_figures *instance)
{
    if (!instance->is_running)
        return "(stopped)";
    return instance->has_started ? instance->combination.text : "(starting)";
}

void supervisor_view_paint(struct canvas *canvas, const void *subject, const char *warning)
{
    const struct supervisor_view *view = subject;
    struct instance_figures total = total_of(view);
    canvas_text(canvas, STYLE_HEADING, " MobFuzz " MOBFUZZ_VERSION "  ", canvas->width);
    canvas_text(canvas, STYLE_STRONG, view->settings->banner, MIN(canvas->width, 40));
    draw_line(canvas, STYLE_FAINT,
              words_format("  %s, %s", words_amount(view->count, "instance", "instances").text,
                           words_duration(view->elapsed_ms).text));
    draw_rule(canvas);
    draw_line(canvas, STYLE_FAINT,
              words_format(ROW_FORMAT, "instance", "runs/s", "runs", "edges", "queue", "crashes",
                           "hangs", "objectives"));

    size_t room = canvas->height > FRAME_ROWS + 2 ? canvas->height - FRAME_ROWS - 2 : 0;
    for (size_t i = 0; i < MIN(view->count, room); i++)
        draw_line(canvas, STYLE_PLAIN, row_of(&view->instances[i], note_on(&view->instances[i])));
    if (view->count > room)
        draw_line(canvas, STYLE_FAINT, words_format(" and %zu more", view->count - room));

    draw_rule(canvas);
    draw_line(canvas, total.crashes > 0 ? STYLE_ALARM : STYLE_STRONG, row_of(&total, ""));
    draw_line(
        canvas, STYLE_FAINT,
        words_format(" executor %.15s, %s shared, %s",
                     view->instances[0].has_started ? view->instances[0].executor : "starting",
                     words_amount(total.imported, "find", "finds").text,
                     words_amount(total.restarts, "restart", "restarts").text));
    screen_draw_warning(canvas, warning);
}

void supervisor_view_log_status(const struct supervisor_view *view)
{
    struct instance_figures total = total_of(view);
    log_step("%s: %s runs (%s/s), %s, %s in the queue, %s, %s; %s",
             words_duration(view->elapsed_ms).text, words_count(total.runs).text,
             words_real(total.runs_per_second).text,
             words_amount(total.edges, "edge", "edges").text, words_count(total.queue).text,
             words_amount(total.crashes, "crash", "crashes").text,
             words_amount(total.hangs, "hang", "hangs").text,
             words_amount(view->count, "instance", "instances").text);
}

void supervisor_view_log_summary(const struct supervisor_view *view)
{
    struct instance_figures total = total_of(view);
    log_success("Stopped after %s: %s runs, %s, %s in the queue.",
                words_duration(view->elapsed_ms).text, words_count(total.runs).text,
                words_amount(total.edges, "edge", "edges").text, words_count(total.queue).text);
    if (total.crashes + total.hangs == 0)
        log_success("No crashes and no hangs.");
    else
        log_success("%s and %s in the folders of %s",
                    words_amount(total.crashes, "crash", "crashes").text,
                    words_amount(total.hangs, "hang", "hangs").text, view->settings->output);
    if (total.crashes > 0)
        log_success("To sort the crashes into bugs: afl-triage %s", view->settings->output);
}
