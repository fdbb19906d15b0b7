/* Reads the numbers of a comma-separated file with one header line, such as plot_data or
 * rounds.csv. A campaign may be writing to it, so a last line without a newline is left out. */
#ifndef MOBFUZZ_CORPUS_TABLE_H
#define MOBFUZZ_CORPUS_TABLE_H

#include <stdbool.h>
#include <stddef.h>

#include "base/error.h"

struct table {
    char *header;
    size_t columns;
    size_t rows;
    double *cells;
    size_t cell_capacity;
    char *text;
    const char **lines; /* by row, within the text */
    size_t line_capacity;
};

/* Rows with no number in their first two columns, such as a repeated header, are left out. */
bool table_read(const char *path, struct table *table, struct error *err);
void table_free(struct table *table);

/* For a file that an instance's folder may lack. Then the table has no rows. */
struct table table_of_instance(const char *instance, const char *name);

/* The position of the column with that name, or table->columns if there is none. */
size_t table_column(const struct table *table, const char *name);

/* NAN if the column is missing or holds no finite number. Text after the number is ignored. */
double table_cell(const struct table *table, size_t row, size_t column);

/* The text of a cell, to be freed; "" if it is missing. */
char *table_word(const struct table *table, size_t row, size_t column);

/* The columns of plot_data. AFL++ names them differently, but keeps their order. */
enum {
    PLOT_TIME,
    PLOT_CYCLES,
    PLOT_CURRENT,
    PLOT_PATHS,
    PLOT_PENDING,
    PLOT_PENDING_FAVOURED,
    PLOT_MAP_PERCENT,
    PLOT_CRASHES,
    PLOT_HANGS,
    PLOT_DEPTH,
    PLOT_SPEED,
};

/* Raises each cell to the exponent and multiplies it by the factor, to change its unit. */
void table_map_column(struct table *table, size_t column, double factor, double exponent);

#endif
