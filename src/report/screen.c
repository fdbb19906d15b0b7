#include "report/screen.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "config.h"
#include "feedback/objectives.h"
#include "report/figures.h"

#define SCREEN_WIDTH 80
#define FIXED_ROWS   18 /* without the objectives and the stages */
#define MIDDLE       39 /* the columns of the frame's upright lines */
#define RIGHT        (SCREEN_WIDTH - 1)
#define LABEL_WIDTH  12
#define PANEL_ROWS   4

#define STAGE_ROWS       2
#define STAGE_COLUMNS    3
#define STAGE_WIDTH      26
#define STAGE_NAME_WIDTH 13

struct labelled {
    const char *label;
    figure_maker *make;
};

struct panel {
    const char *title;
    struct labelled rows[PANEL_ROWS];
};

/* clang-format off */
static const struct panel time_panel = { "Time", {
    { "running", figure_run_time },
    { "last find", figure_last_find },
    { "last crash", figure_last_crash },
    { "last hang", figure_last_hang },
} };

static const struct panel results_panel = { "Results", {
    { "cycles done", figure_cycles },
    { "queue", figure_queue },
    { "crashes", figure_crashes },
    { "hangs", figure_hangs },
} };

static const struct panel work_panel = { "Work", {
    { "speed", figure_speed },
    { "runs", figure_runs },
    { "entry", figure_entry },
    { "stage", figure_stage },
} };

static const struct panel coverage_panel = { "Coverage", {
    { "edges", figure_edges },
    { "stability", figure_stability },
    { "favoured", figure_favoured },
    { "finds", figure_finds },
} };

static const struct labelled short_list[] = {
    { "running", figure_run_time },
    { "crashes", figure_crashes },
    { "speed", figure_speed },
    { "edges", figure_edges },
    { "queue", figure_queue },
    { "hangs", figure_hangs },
    { "last find", figure_last_find },
    { "runs", figure_runs },
    { "round", figure_round },
    { "stage", figure_stage },
    { "stability", figure_stability },
    { "executor", figure_executor },
    { "NIC", figure_nic },
};
/* clang-format on */

/* A piece of the frame, which is ASCII's + unless it is straight. */
static void frame(struct canvas *canvas, const char *piece)
{
    canvas_text(canvas, STYLE_FAINT, canvas->utf8 ? piece : "+", SCREEN_WIDTH);
}

static void rule_to(struct canvas *canvas, unsigned column)
{
    canvas_fill(canvas, STYLE_FAINT, canvas->utf8 ? "─" : "-", column);
}

static void space_to(struct canvas *canvas, unsigned column)
{
    canvas_fill(canvas, STYLE_PLAIN, " ", column);
}

static void upright_at(struct canvas *canvas, unsigned column)
{
    space_to(canvas, column);
    canvas_text(canvas, STYLE_FAINT, canvas->utf8 ? "│" : "|", SCREEN_WIDTH);
}

static void end_row(struct canvas *canvas)
{
    upright_at(canvas, RIGHT);
    canvas_end_line(canvas);
}

/* Draws "├─ Title ─ note ───" up to a column. */
static void heading(struct canvas *canvas, const char *corner, const char *title, const char *note,
                    unsigned end)
{
    frame(canvas, corner);
    rule_to(canvas, canvas->column + 1);
    canvas_text(canvas, STYLE_HEADING, words_format(" %s ", title).text, end);
    if (*note)
        canvas_text(canvas, STYLE_FAINT, words_format("(%s) ", note).text, end);
    rule_to(canvas, end);
}

static void end_heading(struct canvas *canvas, const char *corner)
{
    rule_to(canvas, RIGHT);
    frame(canvas, corner);
    canvas_end_line(canvas);
}

static void labelled_figure(struct canvas *canvas, const char *label, struct figure figure,
                            unsigned end)
{
    unsigned start = canvas->column + 1;
    space_to(canvas, start);
    canvas_text(canvas, STYLE_FAINT, label, MIN(end, start + LABEL_WIDTH - 1));
    space_to(canvas, start + LABEL_WIDTH);
    canvas_text(canvas, figure.style, figure.words.text, end);
}

static void draw_title(struct canvas *canvas, const struct status *status, unsigned width)
{
    const struct settings *settings = status->settings;
    const char *instance = settings->sync.instance.name;
    canvas_text(canvas, STYLE_HEADING, " MobFuzz " MOBFUZZ_VERSION "  ", width);
    canvas_text(canvas, STYLE_STRONG, settings->banner, MIN(width, 58));
    if (settings->crash_exploration)
        canvas_text(canvas, STYLE_CAUTION, "  exploring crashes", width);
    if (instance && instance != settings->banner)
        canvas_text(canvas, STYLE_FAINT, words_format("  %s", instance).text, width);
    if (status->core >= 0)
        canvas_text(canvas, STYLE_FAINT, words_format("  core %d", status->core).text, width);
    canvas_end_line(canvas);
}

static void draw_panels(struct canvas *canvas, const struct status *status,
                        const struct panel *left, const struct panel *right, bool is_top)
{
    heading(canvas, is_top ? "┌" : "├", left->title, "", MIDDLE);
    heading(canvas, is_top ? "┬" : "┼", right->title, "", RIGHT);
    end_heading(canvas, is_top ? "┐" : "┤");
    for (size_t i = 0; i < PANEL_ROWS; i++) {
        upright_at(canvas, 0);
        labelled_figure(canvas, left->rows[i].label, left->rows[i].make(status), MIDDLE);
        upright_at(canvas, MIDDLE);
        labelled_figure(canvas, right->rows[i].label, right->rows[i].make(status), RIGHT);
        end_row(canvas);
    }
}

static void draw_wide_row(struct canvas *canvas, const char *label, struct figure figure)
{
    upright_at(canvas, 0);
    labelled_figure(canvas, label, figure, RIGHT);
    end_row(canvas);
}

/* An objective's name, with a mark if this round pursues it. */
static struct words objective_label(const struct status *status, unsigned objective)
{
    bool is_chosen = combination_has(status->now.bandit.round.played, objective);
    return words_format("%c %s", is_chosen ? '*' : ' ', objective_at(objective)->name);
}

static void draw_objectives(struct canvas *canvas, const struct status *status)
{
    struct words policy = words_format("policy %s", policy_names[status->now.bandit.policy]);
    heading(canvas, "├", "Objectives", policy.text, MIDDLE);
    frame(canvas, "┴");
    end_heading(canvas, "┤");

    draw_wide_row(canvas, "round", figure_round(status));
    for (unsigned i = 0; i < objective_count(); i++) {
        if (!status_shows(status, i))
            continue;
        upright_at(canvas, 0);
        labelled_figure(canvas, objective_label(status, i).text, figure_objective(status, i),
                        MIDDLE);
        space_to(canvas, MIDDLE + 1);
        labelled_figure(canvas, "record", figure_record(status, i), RIGHT);
        end_row(canvas);
    }
    draw_wide_row(canvas, "NIC", figure_nic(status));
}

/* Writes the stages with the most runs to shown, in the snapshot's order. Returns how many. */
static size_t busiest_stages(const struct snapshot *now, const struct stage_figures **shown)
{
    size_t count = 0;
    for (size_t i = 0; i < now->stage_count; i++) {
        size_t rank = 0;
        for (size_t j = 0; j < now->stage_count; j++)
            rank += now->stages[j].runs > now->stages[i].runs ||
                    (now->stages[j].runs == now->stages[i].runs && j < i);
        if (now->stages[i].runs > 0 && rank < STAGE_ROWS * STAGE_COLUMNS)
            shown[count++] = &now->stages[i];
    }
    return count;
}

static void draw_stage(struct canvas *canvas, const struct stage_figures *stage, unsigned start)
{
    struct words yield =
        words_format(" %s/%s", words_brief(stage->finds).text, words_brief(stage->runs).text);
    space_to(canvas, start);
    canvas_text(canvas, STYLE_FAINT, stage->name, start + STAGE_NAME_WIDTH);
    space_to(canvas, start + STAGE_NAME_WIDTH);
    canvas_text(canvas, STYLE_PLAIN, yield.text, start + STAGE_WIDTH - 1);
}

static void draw_stages(struct canvas *canvas, const struct status *status)
{
    const struct stage_figures *shown[STAGE_ROWS * STAGE_COLUMNS];
    size_t count = busiest_stages(&status->now, shown);
    heading(canvas, "├", "Stages", "finds/runs", RIGHT);
    end_heading(canvas, "┤");
    for (size_t row = 0, next = 0; row < STAGE_ROWS; row++) {
        upright_at(canvas, 0);
        for (unsigned column = 0; column < STAGE_COLUMNS && next < count; column++)
            draw_stage(canvas, shown[next++], 2 + column * STAGE_WIDTH);
        end_row(canvas);
    }
}

static void draw_full(struct canvas *canvas, const struct status *status, bool with_stages)
{
    draw_title(canvas, status, SCREEN_WIDTH);
    draw_panels(canvas, status, &time_panel, &results_panel, true);
    draw_panels(canvas, status, &work_panel, &coverage_panel, false);
    draw_objectives(canvas, status);
    if (with_stages)
        draw_stages(canvas, status);
    heading(canvas, "├", "Target", figure_limits(status).words.text, RIGHT);
    end_heading(canvas, "┤");
    draw_wide_row(canvas, "executor", figure_executor(status));
    frame(canvas, "└");
    end_heading(canvas, "┘");
}

static void draw_list_row(struct canvas *canvas, const char *label, struct figure figure,
                          unsigned rows)
{
    if (canvas->row >= rows)
        return;
    labelled_figure(canvas, label, figure, canvas->width);
    canvas_end_line(canvas);
}

static void draw_list(struct canvas *canvas, const struct status *status, unsigned rows)
{
    draw_title(canvas, status, canvas->width);
    for (size_t i = 0; i < COUNT_OF(short_list); i++)
        draw_list_row(canvas, short_list[i].label, short_list[i].make(status), rows);
    for (unsigned i = 0; i < objective_count(); i++) {
        struct figure figure = figure_objective(status, i);
        figure.words =
            words_format("%s, record %s", figure.words.text, figure_record(status, i).words.text);
        if (combination_has(status->now.bandit.objectives, i))
            draw_list_row(canvas, objective_label(status, i).text, figure, rows);
    }
}

void screen_draw_warning(struct canvas *canvas, const char *warning)
{
    if (!*warning)
        return;
    canvas_text(canvas, STYLE_CAUTION, " ! ", canvas->width);
    canvas_text(canvas, STYLE_PLAIN, warning, canvas->width);
    canvas_end_line(canvas);
}

void screen_draw(struct canvas *canvas, const struct status *status, const char *warning)
{
    unsigned rows = FIXED_ROWS + combination_size(USUAL_OBJECTIVES | status->now.bandit.objectives);
    if (canvas->width >= SCREEN_WIDTH && canvas->height >= rows)
        draw_full(canvas, status, canvas->height >= rows + 1 + STAGE_ROWS);
    else
        draw_list(canvas, status, canvas->height - (*warning && canvas->height > 1));
    screen_draw_warning(canvas, warning);
}
