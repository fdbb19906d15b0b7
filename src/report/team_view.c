#include "report/team_view.h"

#include <stdio.h>
#include <string.h>

#include "base/log.h"
#include "base/numbers.h"
#include "feedback/objectives.h"
#include "report/screen.h"

#define ROW_FORMAT " %-14.14s %9s %6s %7s %6s %7s %5s  %.100s"

/* The title, the headings and the total, and the rules and blank lines between. */
#define FRAME_ROWS 6u

void member_figures_update(struct member_figures *member, const struct status *status)
{
    const struct snapshot *now = &status->now;
    snprintf(member->executor, sizeof member->executor, "%s", now->target.executor);
    member->combination = words_format("%.100s", combination_name(now->bandit.round.played).text);
    member->runs_per_second = status->runs_per_second;
    member->runs = now->runs;
    member->edges = now->coverage.edges;
    member->queue = now->queue.total;
    member->imported = now->queue.imported;
    member->crashes = now->crashes.saved;
    member->hangs = now->hangs.saved;
    member->has_started = true;
}

/* The members share their finds, so for edges and the queue the best of them stands for all. */
static struct member_figures total_of(const struct team_view *view)
{
    struct member_figures total = { .name = "all" };
    for (size_t i = 0; i < view->count; i++) {
        const struct member_figures *member = &view->members[i];
        total.runs_per_second += member->is_running ? member->runs_per_second : 0;
        total.runs += member->runs;
        total.edges = MAX(total.edges, member->edges);
        total.queue = MAX(total.queue, member->queue);
        total.imported += member->imported;
        total.crashes += member->crashes;
        total.hangs += member->hangs;
        total.restarts += member->restarts;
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

static struct words row_of(const struct member_figures *member, const char *note)
{
    /* The end of a long name is what tells it from the others. */
    size_t length = strlen(member->name);
    return words_format(ROW_FORMAT, member->name + (length > 14 ? length - 14 : 0),
                        words_real(member->runs_per_second).text, words_brief(member->runs).text,
                        words_count(member->edges).text, words_brief(member->queue).text,
                        words_brief(member->crashes).text, words_brief(member->hangs).text, note);
}

static const char *note_on(const struct member_figures *member)
{
    if (!member->is_running)
        return "(stopped)";
    return member->has_started ? member->combination.text : "(starting)";
}

void team_view_paint(struct canvas *canvas, const void *subject, const char *warning)
{
    const struct team_view *view = subject;
    struct member_figures total = total_of(view);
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
        draw_line(canvas, STYLE_PLAIN, row_of(&view->members[i], note_on(&view->members[i])));
    if (view->count > room)
        draw_line(canvas, STYLE_FAINT, words_format(" and %zu more", view->count - room));

    draw_rule(canvas);
    draw_line(canvas, total.crashes > 0 ? STYLE_ALARM : STYLE_STRONG, row_of(&total, ""));
    draw_line(canvas, STYLE_FAINT,
              words_format(" executor %.15s, %s shared, %s",
                           view->members[0].has_started ? view->members[0].executor : "starting",
                           words_amount(total.imported, "find", "finds").text,
                           words_amount(total.restarts, "restart", "restarts").text));
    screen_draw_warning(canvas, warning);
}

void team_view_log_status(const struct team_view *view)
{
    struct member_figures total = total_of(view);
    log_step("%s: %s runs (%s/s), %s, %s in the queue, %s, %s; %s",
             words_duration(view->elapsed_ms).text, words_count(total.runs).text,
             words_real(total.runs_per_second).text,
             words_amount(total.edges, "edge", "edges").text, words_count(total.queue).text,
             words_amount(total.crashes, "crash", "crashes").text,
             words_amount(total.hangs, "hang", "hangs").text,
             words_amount(view->count, "instance", "instances").text);
}

void team_view_log_summary(const struct team_view *view)
{
    struct member_figures total = total_of(view);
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
