/* afl-plot: writes a web page with charts of one instance's progress. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>

#include "base/file.h"
#include "base/folder.h"
#include "base/log.h"
#include "base/memory.h"
#include "base/stop.h"
#include "corpus/stats_reader.h"
#include "feedback/objectives.h"
#include "tools/page/chart.h"
#include "tools/page/html.h"
#include "tools/running/command_line.h"

struct figure {
    const char *file_name;
    const char *heading;
    struct chart chart; /* left out if its table has no rows */
};

static bool read_tables(const char *folder, struct table *progress, struct table *rounds,
                        struct error *err)
{
    char *progress_path = path_join(folder, "plot_data");
    char *rounds_path = path_join(folder, "rounds.csv");
    bool ok = table_read(progress_path, progress, err) ||
              error_remedy(err, "name the folder of one instance, which holds plot_data");
    if (ok && progress->rows == 0) {
        error_set(err, "Nothing to plot", "%s has no rows", progress_path);
        ok = error_remedy(err, "let the fuzzer run for a while");
    }
    ok = ok && (!path_exists(rounds_path) || table_read(rounds_path, rounds, err));
    free(progress_path);
    free(rounds_path);
    return ok;
}

static struct chart objectives_chart(const struct table *rounds)
{
    struct chart chart = { rounds, table_column(rounds, "run_time"), .apart = true };
    for (size_t i = 0; i < USUAL_OBJECTIVE_COUNT; i++) {
        const char *name = objective_at(i)->name;
        chart.lines[i] = (struct chart_line){ name, table_column(rounds, name) };
    }
    return chart;
}

static void write_page(FILE *page, const char *folder, const struct figure *figures, size_t count)
{
    char *stats = stats_read_or_empty(folder);
    char *banner = stats_text(stats, "afl_banner");
    char date[64];
    strftime(date, sizeof date, "%F %T %Z", localtime(&(time_t){ time(NULL) }));

    fputs("<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n<title>", page);
    html_text(page, *banner ? banner : folder);
    fputs("</title>\n<style>body { font-family: sans-serif; max-width: 1000px; margin: 2em auto }"
          " h2 { font-size: 1.1em } img { max-width: 100% }</style>\n<h1>",
          page);
    html_text(page, *banner ? banner : folder);
    fputs("</h1>\n<p>From <code>", page);
    html_text(page, folder);
    fprintf(page, "</code>, drawn on %s.</p>\n", date);
    for (size_t i = 0; i < count; i++)
        if (figures[i].chart.table->rows > 0)
            fprintf(page, "<h2>%s</h2>\n<img src=\"%s\" alt=\"Chart: %s\">\n", figures[i].heading,
                    figures[i].file_name, figures[i].heading);
    fputs("</html>\n", page);
    free(banner);
    free(stats);
}

/* A campaign's files are private, but a web server has to read these. */
static bool publish(const char *path, mode_t mode, struct error *err)
{
    mode_t mask = umask(0);
    umask(mask);
    return chmod(path, mode & ~mask) == 0 ||
           error_from_errno(err, "Unable to write the result", "change the mode of %s", path);
}

static bool save_page(const char *folder, const char *output, const struct figure *figures,
                      size_t count, struct error *err)
{
    struct text_stream page;
    text_stream_begin(&page);
    write_page(page.out, folder, figures, count);
    char *html = text_stream_end(&page);

    char *path = path_join(output, "index.html");
    char *old_path = path_join(output, "index.html.orig");
    bool ok = !path_exists(path) || rename(path, old_path) == 0 ||
              error_from_errno(err, "Unable to write the result", "set %s aside", path);
    ok = ok && file_write(path, html, page.size, err) && publish(path, 0644, err);
    if (ok)
        log_success("Open '%s' in a browser.", path);
    free(old_path);
    free(path);
    free(html);
    return ok;
}

static bool save_figure(const struct figure *figure, const char *output, struct error *err)
{
    if (figure->chart.table->rows == 0)
        return true;
    char *path = path_join(output, figure->file_name);
    size_t size;
    char *picture = chart_draw(&figure->chart, CHART_PNG, &size, err);
    bool ok = picture && file_write(path, picture, size, err) && publish(path, 0644, err);
    free(picture);
    free(path);
    return stop_requested() ? error_set(err, "Stopped by a signal", "the page was not finished")
                            : ok;
}

static bool plot(const char *folder, const char *output, struct error *err)
{
    struct table progress = { 0 };
    struct table rounds = { 0 };
    bool ok =
        read_tables(folder, &progress, &rounds, err) &&
        (path_is_folder(output) || (folder_create(output, err) && publish(output, 0755, err)));

    /* clang-format off */
    const struct figure figures[] = {
        { "high_freq.png", "The queue", { &progress, PLOT_TIME, .lines = {
            { "total paths", PLOT_PATHS }, { "current path", PLOT_CURRENT },
            { "pending paths", PLOT_PENDING }, { "pending favourites", PLOT_PENDING_FAVOURED },
            { "cycles done", PLOT_CYCLES } } } },
        { "low_freq.png", "Findings", { &progress, PLOT_TIME, .lines = {
            { "levels", PLOT_DEPTH }, { "unique crashes", PLOT_CRASHES },
            { "unique hangs", PLOT_HANGS } } } },
        { "exec_speed.png", "Speed", { &progress, PLOT_TIME, .lines = {
            { "runs per second", PLOT_SPEED } } } },
        { "objectives.png", "The objectives in each round: runs per second, and mean bytes of "
                            "stack and of comparisons matched", objectives_chart(&rounds) },
    };
    /* clang-format on */
    for (size_t i = 0; ok && i < COUNT_OF(figures); i++)
        ok = save_figure(&figures[i], output, err);
    ok = ok && save_page(folder, output, figures, COUNT_OF(figures), err);

    table_free(&progress);
    table_free(&rounds);
    return ok;
}

int main(int argc, char **argv)
{
    const struct command_spec command = {
        .name = "afl-plot",
        .usage = "instance_dir page_dir",
        .summary = "Writes a web page with charts of one instance of MobFuzz, AFL or AFL++. "
                   "Needs gnuplot.",
        .operand = "the instance's output folder",
    };
    struct error err;
    char *const *operands = parse_or_exit(&command, argc, argv);
    if (!operands[1] || operands[2]) {
        error_set(&err, "Wrong number of arguments", "afl-plot takes two folders");
        error_remedy(&err, "afl-plot %s", command.usage);
        return error_report(&err);
    }

    stop_catch_signals();
    return plot(operands[0], operands[1], &err) ? EXIT_SUCCESS : error_report(&err);
}
