#include "tools/chart.h"

#include <errno.h>
#include <math.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "base/memory.h"

#define WIDTH_PIXELS       1000u
#define HEIGHT_PIXELS      320u
#define PANEL_PIXELS       240u
#define PNG_MAX_BYTES      (64u << 20)
#define UNIX_TIME_AT_LEAST 1e9

/* With fewer rows than this, the rows themselves are marked. */
#define FEW_ROWS 40u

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

/* One plot command, with its data, for lines[first..end). */
static void write_panel(FILE *script, const struct chart *chart, size_t first, size_t end,
                        struct time_unit unit)
{
    double top = 1;
    for (size_t i = first; i < end; i++)
        for (size_t row = 0; row < chart->table->rows; row++)
            top = fmax(top, table_cell(chart->table, row, chart->lines[i].column));
    fprintf(script, "set yrange [0:%e]\n", top * 1.08);
    fprintf(script, "set ytics %s\n", top < 8 ? "1" : "autofreq");

    const char *style = chart->table->rows < FEW_ROWS ? "linespoints pt 7 ps 0.7" : "lines";
    for (size_t i = first; i < end; i++)
        fprintf(script, "%s '-' with %s lw 2 lc rgb '%s' title '%s'", i == first ? "plot" : ",",
                style, colours[i % COUNT_OF(colours)], chart->lines[i].label);
    fputc('\n', script);

    for (size_t i = first; i < end; i++) {
        for (size_t row = 0; row < chart->table->rows; row++) {
            double time = seconds_at(chart, row) / unit.seconds;
            double value = table_cell(chart->table, row, chart->lines[i].column);
            if (!isnan(time) && !isnan(value))
                fprintf(script, "%.9e %.9e\n", time, value);
        }
        fputs("e\n", script);
    }
}

static void write_script(FILE *script, const struct chart *chart)
{
    double seconds = 1;
    for (size_t row = 0; row < chart->table->rows; row++)
        seconds = fmax(seconds, seconds_at(chart, row));
    struct time_unit unit = unit_for(seconds);
    size_t lines = count_lines(chart);
    size_t panels = chart->apart ? lines : 1;

    fprintf(script,
            "driver = strstrt(GPVAL_TERMINALS, 'pngcairo') ? 'pngcairo' : 'png'\n"
            "set terminal @driver noenhanced size %u,%zu font ',10'\n"
            "set key above left horizontal Left reverse samplen 2\n"
            "set lmargin at screen 0.07\n"
            "set rmargin at screen 0.97\n"
            "set border 3 lc rgb '#888888'\n"
            "set tics nomirror textcolor rgb '#333333'\n"
            "set grid lt 1 lc rgb '#e8e8e8'\n"
            "set format y '%%.10g'\n"
            "set xrange [0:%e]\n"
            "set xlabel '%s'\n"
            "set multiplot layout %zu,1\n",
            WIDTH_PIXELS, chart->apart ? panels * PANEL_PIXELS : HEIGHT_PIXELS,
            seconds / unit.seconds, unit.name, panels);
    for (size_t i = 0; i < panels; i++)
        write_panel(script, chart, i, chart->apart ? i + 1 : lines, unit);
    fputs("unset multiplot\n", script);
}

static bool run_gnuplot(int script, int picture, struct error *err)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, script, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, picture, STDOUT_FILENO);
    char *const argv[] = { "gnuplot", "--default-settings", NULL };
    pid_t pid;
    errno = posix_spawnp(&pid, argv[0], &actions, NULL, argv, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (errno != 0) {
        error_from_errno(err, "Can't find 'gnuplot'", "start gnuplot");
        return error_remedy(err, "install it; Debian and Ubuntu call it gnuplot-nox");
    }

    int status;
    if (waitpid(pid, &status, 0) == pid && status == 0)
        return true;
    error_set(err, "Gnuplot failed", "it ended without drawing the picture");
    return error_remedy(err, "see its message above; it must be version 5 or later, with PNG");
}

static bool save_picture(int picture, const char *path, struct error *err)
{
    char *source = text_format("/proc/self/fd/%d", picture);
    size_t size;
    uint8_t *bytes = file_read(source, PNG_MAX_BYTES, &size, err);
    bool ok = bytes && file_write(path, bytes, size, err);
    free(bytes);
    free(source);
    return ok;
}

bool chart_write(const struct chart *chart, const char *path, struct error *err)
{
    FILE *script = fdopen(memfd_create("script", MFD_CLOEXEC), "w+");
    if (!script)
        return error_from_errno(err, "Unable to draw", "make a file in memory");
    write_script(script, chart);

    int picture = memfd_create("picture", MFD_CLOEXEC);
    bool ok = picture >= 0 && fflush(script) == 0 && lseek(fileno(script), 0, SEEK_SET) == 0;
    if (!ok)
        error_from_errno(err, "Unable to draw", "write a file in memory");
    ok = ok && run_gnuplot(fileno(script), picture, err) && save_picture(picture, path, err);
    if (picture >= 0)
        close(picture);
    fclose(script);
    return ok;
}
