/* Draws columns of a table over time, as a PNG, with gnuplot. Gnuplot can run shell commands, so
 * it is given only numbers and the labels below, which must be constants: never a path or a name
 * from a campaign. */
#ifndef MOBFUZZ_TOOLS_CHART_H
#define MOBFUZZ_TOOLS_CHART_H

#include <stdbool.h>
#include <stddef.h>

#include "base/error.h"
#include "tools/table.h"

#define CHART_MAX_LINES 8u

struct chart_line {
    const char *label;
    size_t column;
};

struct chart {
    const struct table *table; /* with at least one row */
    size_t time_column;        /* in seconds, since 1970 or since the start */
    bool apart;                /* a panel for each line, for lines in different units */
    struct chart_line lines[CHART_MAX_LINES]; /* up to the first without a label */
};

bool chart_write(const struct chart *chart, const char *path, struct error *err);

#endif
