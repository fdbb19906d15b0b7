#include "tools/page/chart.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "tools/running/helper.h"

#define WIDTH_PIXELS       1000u
#define HEIGHT_PIXELS      320u
#define PANEL_PIXELS       240u
#define SVG_PANEL_PIXELS   200u
#define PAIR_PIXELS        300u
#define PAIRS_IN_A_ROW     3u
#define MAX_PAIRED_LINES   4u
#define UNIX_TIME_AT_LEAST 1e9

/* With fewer rows than this, the rows themselves are marked. */
#define FEW_ROWS 40u

/* Of more rows or bands than a picture has room for, an even sample is drawn. */
#define MAX_DRAWN 2000u

/* These stay apart for colour-blind readers too. */
static const char *const colours[] = { "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#555555" };

struct time_unit {
    const char *name;
    double seconds;
};

static double seconds_at(const struct chart *chart, size_t row)
{
    double first = table_cell(chart->table, 0, chart->time_column);
    double time = table_cell(chart->table, row, chart->time_column);
    return time >= UNIX_TIME_AT_LEAST && first >= UNIX_TIME_AT_LEAST ? time - first : time;
}

static struct time_unit unit_for(double seconds)
{
    static const struct time_unit units[] = {
        { "days", 86400 }, { "hours", 3600 }, { "minutes", 60 }, { "seconds", 1 }
    };
    size_t i = 0;
    while (i + 1 < COUNT_OF(units) && seconds < 3 * units[i].seconds)
        i++;
    return units[i];
}

static size_t count_lines(const struct chart *chart)
{
    size_t count = 0;
    while (count < CHART_MAX_LINES && chart->lines[count].label)
        count++;
    return count;
}

/* For two to five ticks up to the top. */
static double round_step(double top)
{
    double power = pow(10, floor(log10(top / 2)));
    return fmax(1, power * (top / power > 10 ? 5 : top / power > 4 ? 2 : 1));
}

static void write_label(FILE *script, const char *label)
{
    fputc('\'', script);
    for (; *label; label++)
        fputc(isalnum((unsigned char)*label) || *label == '_' ? *label : ' ', script);
    fputc('\'', script);
}

static void write_style(FILE *script, enum chart_format format, size_t height)
{
    if (format == CHART_SVG)
        fprintf(
            script,
            "set terminal svg noenhanced size %u,%zu font 'sans-serif,13' background '#ffffff'\n",
            WIDTH_PIXELS, height);
    else
        fprintf(script,
                "driver = strstrt(GPVAL_TERMINALS, 'pngcairo') ? 'pngcairo' : 'png'\n"
                "set terminal @driver noenhanced size %u,%zu font ',10'\n",
                WIDTH_PIXELS, height);
    fputs("set border 3 lc rgb '#888888'\n"
          "set tics nomirror textcolor rgb '#333333'\n"
          "set grid lt 1 lc rgb '#e8e8e8'\n"
          "set format y '%.10g'\n",
          script);
}

static void write_bands(FILE *script, const struct chart *chart, struct time_unit unit)
{
    size_t step = chart->band_count / MAX_DRAWN + 1;
    for (size_t i = 0; i < chart->band_count; i += step) {
        const struct chart_band *band = &chart->bands[i];
        double end = chart->bands[MIN(i + step, chart->band_count) - 1].end_seconds / unit.seconds;
        fprintf(script,
                "set object rect from %e, graph 0 to %e, graph 1 behind fc rgb '%s' fs solid "
                "noborder\n",
                band->start_seconds / unit.seconds, end, band->colour);
        if (band->is_marked)
            fprintf(script,
                    "set label '' at %e, graph 1 point pt 11 ps 0.9 lc rgb '#000000' front\n",
                    band->end_seconds / unit.seconds);
    }
}

/* One plot command, with its data, for lines[first..end). */
static void write_panel(FILE *script, const struct chart *chart, size_t first, size_t end,
                        struct time_unit unit)
{
    const struct table *table = chart->table;
    double top = 1;
    for (size_t i = first; i < end; i++)
        for (size_t row = 0; row < table->rows; row++)
            top = fmax(top, table_cell(table, row, chart->lines[i].column));
    fprintf(script, "set yrange [0:%e]\n", top * 1.08);

    fprintf(script, "set ytics %e\n", round_step(top));

    const char *style = table->rows < FEW_ROWS ? "linespoints pt 7 ps 0.7" : "lines";
    for (size_t i = first; i < end; i++) {
        fprintf(script, "%s '-' with %s lw 2 lc rgb '%s' title ", i == first ? "plot" : ",", style,
                colours[chart->bands ? COUNT_OF(colours) - 1 : i % COUNT_OF(colours)]);
        write_label(script, chart->lines[i].label);
    }
    fputc('\n', script);

    size_t step = table->rows / MAX_DRAWN + 1;
    for (size_t i = first; i < end; i++) {
        for (size_t row = (table->rows - 1) % step; row < table->rows; row += step) {
            double time = seconds_at(chart, row) / unit.seconds;
            double value = table_cell(table, row, chart->lines[i].column);
            if (!isnan(time) && !isnan(value))
                fprintf(script, "%.9e %.9e\n", time, value);
        }
        fputs("e\n", script);
    }
}

static char *run_gnuplot(struct text_stream *script, size_t *size, struct error *err)
{
    fputs("unset multiplot\n", script->out);
    char *text = text_stream_end(script);
    char *picture = NULL;
    char *path = path_search(getenv("PATH"), "gnuplot");
    if (path) {
        picture = helper_run((char *[]){ path, "--default-settings", NULL }, text, size, err);
    } else {
        error_set(err, "Can't find 'gnuplot'", "there is no gnuplot in PATH");
        error_remedy(err, "install it; Debian and Ubuntu call it gnuplot-nox");
    }
    free(path);
    free(text);
    return picture;
}

char *chart_draw(const struct chart *chart, enum chart_format format, size_t *size,
                 struct error *err)
{
    double seconds = 1;
    for (size_t row = 0; row < chart->table->rows; row++)
        seconds = fmax(seconds, seconds_at(chart, row));
    struct time_unit unit = unit_for(seconds);
    size_t lines = count_lines(chart);
    size_t panels = chart->apart ? lines : 1;

    struct text_stream script;
    text_stream_begin(&script);
    write_style(script.out, format,
                !chart->apart ? HEIGHT_PIXELS
                              : panels * (format == CHART_SVG ? SVG_PANEL_PIXELS : PANEL_PIXELS));
    fprintf(script.out,
            "set key above left horizontal Left reverse samplen 2\n"
            "set lmargin at screen 0.08\n"
            "set rmargin at screen 0.97\n"
            "set xrange [0:%e]\n"
            "set xlabel '%s'\n"
            "set multiplot layout %zu,1\n",
            seconds / unit.seconds, unit.name, panels);
    write_bands(script.out, chart, unit);
    for (size_t i = 0; i < panels; i++)
        write_panel(script.out, chart, i, chart->apart ? i + 1 : lines, unit);
    return run_gnuplot(&script, size, err);
}

/* Values span orders of magnitude, so the scale is logarithmic unless one of them is 0. */
static void write_axis(FILE *script, char axis, const struct table *table,
                       const struct chart_line *line)
{
    double least = INFINITY;
    double most = 1;
    for (size_t row = 0; row < table->rows; row++) {
        least = fmin(least, table_cell(table, row, line->column));
        most = fmax(most, table_cell(table, row, line->column));
    }
    if (least > 0 && most > 100 * least)
        fprintf(script,
                "set %crange [%e:%e]\nset logscale %c\nset %ctics 10\nset format %c '%%.0s%%c'\n",
                axis, pow(10, floor(log10(least))), most * 2, axis, axis, axis);
    else
        fprintf(script, "set %crange [0:%e]\nset %ctics %e\nset format %c '%%g'\n", axis,
                most * 1.1, axis, round_step(most), axis);
    fprintf(script, "set %clabel ", axis);
    write_label(script, line->label);
    fputc('\n', script);
}

char *chart_draw_pairs(const struct chart *chart, size_t *size, struct error *err)
{
    const struct table *table = chart->table;
    size_t lines = MIN(count_lines(chart), MAX_PAIRED_LINES);
    size_t rows = (lines * (lines - 1) / 2 + PAIRS_IN_A_ROW - 1) / PAIRS_IN_A_ROW;

    struct text_stream script;
    text_stream_begin(&script);
    write_style(script.out, CHART_SVG, rows * PAIR_PIXELS);
    fprintf(script.out, "unset key\nset multiplot layout %zu,%u\n", rows, PAIRS_IN_A_ROW);
    for (const struct chart_line *y = chart->lines + 1; y < chart->lines + lines; y++) {
        for (const struct chart_line *x = chart->lines; x < y; x++) {
            fputs("unset logscale\n", script.out);
            write_axis(script.out, 'x', table, x);
            write_axis(script.out, 'y', table, y);
            fprintf(script.out, "plot '-' with points pt 7 ps 0.5 lc rgb '%s'\n", colours[0]);
            for (size_t row = 0; row < table->rows; row += table->rows / MAX_DRAWN + 1)
                fprintf(script.out, "%.9e %.9e\n", table_cell(table, row, x->column),
                        table_cell(table, row, y->column));
            fputs("e\n", script.out);
        }
    }
    return run_gnuplot(&script, size, err);
}
