/* Draws columns of a table with gnuplot. Gnuplot can run shell commands, so it is given only
 * numbers, and of a label only its letters, digits, spaces and underscores. */
#ifndef MOBFUZZ_TOOLS_PAGE_CHART_H
#define MOBFUZZ_TOOLS_PAGE_CHART_H

#include <stdbool.h>
#include <stddef.h>

#include "base/error.h"
#include "corpus/table.h"

#define CHART_MAX_LINES 8u

struct chart_line {
    const char *label;
    size_t column;
};

/* A stretch of time behind the lines. */
struct chart_band {
    double start_seconds;
    double end_seconds;
    const char *colour; /* a constant, such as "#e0e0e0" */
    bool is_marked;     /* by a triangle above its end */
};

enum chart_format { CHART_PNG, CHART_SVG };

struct chart {
    const struct table *table; /* with at least one row */
    size_t time_column;        /* in seconds, since 1970 or since the start */
    bool apart;                /* a panel for each line, for lines in different units */
    struct chart_line lines[CHART_MAX_LINES]; /* up to the first without a label */
    const struct chart_band *bands;
    size_t band_count;
};

/* These return the picture, to be freed. */
char *chart_draw(const struct chart *chart, enum chart_format format, size_t *size,
                 struct error *err);

/* As SVG: a point for each row, in a panel for each pair of the first few lines. The time column is
 * not used. */
char *chart_draw_pairs(const struct chart *chart, size_t *size, struct error *err);

#endif
