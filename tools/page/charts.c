#include "tools/page/charts.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/folder.h"
#include "base/memory.h"
#include "corpus/layout.h"
#include "corpus/stats_reader.h"
#include "report/words.h"
#include "tools/page/chart.h"
#include "tools/page/html.h"

/* One for each of the seven combinations of three objectives, and the last for any others. Pale, so
 * that a line shows on all of them. */
static const char *const band_colours[] = { "#c6dbef", "#fdd0a2", "#c7e9c0", "#dadaeb",
                                            "#fff7ae", "#fcc5e0", "#b2ece6", "#e5e5e5" };

/* Frees the picture. */
static bool embed(FILE *page, const char *description, char *picture)
{
    if (picture)
        html_svg(page, description, picture);
    free(picture);
    return picture != NULL;
}

static bool write_progress(FILE *page, struct table *plot, const char *stats, struct error *err)
{
    /* plot_data holds a percentage of the map. */
    uint64_t map_edges = stats_number(stats, "total_edges");
    table_map_column(plot, PLOT_MAP_PERCENT, map_edges ? (double)map_edges / 100 : 1, 1);
    const struct chart chart = { plot, PLOT_TIME, .apart = true,
                                 .lines = { { map_edges ? "edges" : "percent of the map",
                                              PLOT_MAP_PERCENT },
                                            { "runs per second", PLOT_SPEED } } };
    size_t size;
    fputs("<h3>Coverage and speed</h3>\n", page);
    return embed(page, "Coverage and speed over time", chart_draw(&chart, CHART_SVG, &size, err));
}

/* Gives a line to each name in a combination such as "speed+stack", which is cut up for that. */
static void add_objective_lines(struct chart *chart, char *objectives)
{
    for (size_t count = 0; objectives && count < CHART_MAX_LINES;) {
        const char *name = strsep(&objectives, "+");
        size_t column = table_column(chart->table, name);
        if (column < chart->table->columns)
            chart->lines[count++] = (struct chart_line){ name, column };
    }
}

static const char *colour_at(size_t place)
{
    return band_colours[place < COUNT_OF(band_colours) ? place : COUNT_OF(band_colours) - 1];
}

/* Also lists the combinations, in the order of their colours. */
static struct chart_band *make_bands(const struct table *rounds, struct name_list *combinations)
{
    struct chart_band *bands = memory_alloc(rounds->rows, sizeof *bands);
    for (size_t row = 0; row < rounds->rows; row++) {
        char *played = table_word(rounds, row, table_column(rounds, "combination"));
        size_t place = 0;
        while (place < combinations->count && strcmp(combinations->names[place], played) != 0)
            place++;
        if (place == combinations->count)
            name_list_add(combinations, played);
        free(played);
        bands[row] = (struct chart_band){
            .start_seconds = row > 0 ? bands[row - 1].end_seconds : 0,
            .end_seconds = fmax(0, table_cell(rounds, row, table_column(rounds, "run_time"))),
            .colour = colour_at(place),
            .is_marked = table_cell(rounds, row, table_column(rounds, "nic")) > 0
        };
    }
    return bands;
}

static void write_legend(FILE *page, const struct name_list *combinations)
{
    fputs("<p class=\"legend\">", page);
    for (size_t i = 0; i < combinations->count && i < COUNT_OF(band_colours); i++) {
        fprintf(page, "<span style=\"background: %s\">", colour_at(i));
        html_text(page, i + 1 == COUNT_OF(band_colours) && combinations->count > i + 1
                            ? "others"
                            : combinations->names[i]);
        fputs("</span> ", page);
    }
    fputs("<span>&#9660; NIC starts</span></p>\n", page);
}

static bool write_rounds(FILE *page, const struct table *rounds, const char *stats,
                         struct error *err)
{
    struct name_list combinations = { 0 };
    struct chart_band *bands = make_bands(rounds, &combinations);
    struct chart chart = { rounds, table_column(rounds, "run_time"), .apart = true, .bands = bands,
                           .band_count = rounds->rows };
    char *objectives = stats_text(stats, "objectives");
    add_objective_lines(&chart, objectives);

    bool ok = true;
    if (chart.lines[0].label) {
        size_t size;
        fputs("<h3>Objectives</h3>\n<p>Runs per second for speed, and each other objective's mean "
              "over a round. The background shows the combination that the bandit chose.</p>\n",
              page);
        write_legend(page, &combinations);
        ok = embed(page, "Each objective by round", chart_draw(&chart, CHART_SVG, &size, err));
    }
    free(objectives);
    free(bands);
    name_list_free(&combinations);
    return ok;
}

static bool write_front(FILE *page, struct table *front, const char *stats, struct error *err)
{
    struct chart chart = { .table = front };
    char *objectives = stats_text(stats, "objectives");
    add_objective_lines(&chart, objectives);
    if (chart.lines[0].label && strcmp(chart.lines[0].label, "speed") == 0) {
        table_map_column(front, chart.lines[0].column, 1, -1);
        chart.lines[0].label = "steps per run";
    }

    bool ok = true;
    if (chart.lines[1].label) {
        size_t size;
        fprintf(page,
                "<h3>Pareto front</h3>\n<p>%s in <code>pareto/</code>, which no other entry beats "
                "in every objective. Fewer steps are better, and more of the rest.</p>\n",
                words_amount(front->rows, "entry", "entries").text);
        ok = embed(page, "The Pareto front, for each pair of objectives",
                   chart_draw_pairs(&chart, &size, err));
    }
    free(objectives);
    return ok;
}

bool charts_write(FILE *page, const char *instance, const char *stats, struct error *err)
{
    struct table plot = table_of_instance(instance, "plot_data");
    struct table rounds = table_of_instance(instance, "rounds.csv");
    struct table front = table_of_instance(instance, FRONT_FILE);
    bool ok = (plot.rows == 0 || write_progress(page, &plot, stats, err)) &&
              (rounds.rows == 0 || write_rounds(page, &rounds, stats, err)) &&
              (front.rows == 0 || write_front(page, &front, stats, err));
    table_free(&plot);
    table_free(&rounds);
    table_free(&front);
    return ok;
}
