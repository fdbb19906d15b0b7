#include "corpus/table.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/memory.h"

/* Years of rows at one in five seconds. */
#define TABLE_MAX_BYTES (1u << 30)

/* NULL after the last field. */
static const char *next_field(const char *field)
{
    const char *comma = strchr(field, ',');
    return comma ? comma + 1 : NULL;
}

static double number_in(const char *field)
{
    char *end;
    double number = strtod(field, &end);
    return end != field && isfinite(number) ? number : NAN;
}

static void add_row(struct table *table, const char *field)
{
    const char *second = next_field(field);
    if (isnan(number_in(field)) && (!second || isnan(number_in(second))))
        return;
    table->lines = memory_grow(table->lines, &table->line_capacity, table->rows + 1, sizeof field);
    table->lines[table->rows] = field;
    size_t first = table->rows++ * table->columns;
    table->cells = memory_grow(table->cells, &table->cell_capacity, first + table->columns,
                               sizeof *table->cells);
    for (size_t column = 0; column < table->columns; column++) {
        table->cells[first + column] = field ? number_in(field) : NAN;
        field = field ? next_field(field) : NULL;
    }
}

bool table_read(const char *path, struct table *table, struct error *err)
{
    *table = (struct table){ 0 };
    size_t size;
    char *text = (char *)file_read(path, TABLE_MAX_BYTES, &size, err);
    if (!text)
        return false;

    char *rest = text;
    table->header = text_copy(strsep(&rest, "\n"));
    for (const char *field = table->header; field; field = next_field(field))
        table->columns++;
    for (const char *line = strsep(&rest, "\n"); rest; line = strsep(&rest, "\n"))
        add_row(table, line);
    table->text = text;
    return true;
}

struct table table_of_instance(const char *instance, const char *name)
{
    struct table table;
    struct error ignored;
    char *path = path_join(instance, name);
    table_read(path, &table, &ignored);
    free(path);
    return table;
}

void table_free(struct table *table)
{
    free(table->header);
    free(table->cells);
    free(table->lines);
    free(table->text);
    *table = (struct table){ 0 };
}

size_t table_column(const struct table *table, const char *name)
{
    size_t column = 0;
    for (const char *field = table->header; field; field = next_field(field), column++) {
        field += strspn(field, "# ");
        if (strcspn(field, ", \r") == strlen(name) && strncmp(field, name, strlen(name)) == 0)
            break;
    }
    return column;
}

double table_cell(const struct table *table, size_t row, size_t column)
{
    return column < table->columns ? table->cells[row * table->columns + column] : NAN;
}

char *table_word(const struct table *table, size_t row, size_t column)
{
    const char *field = table->lines[row];
    for (; field && column > 0; column--)
        field = next_field(field);
    return field ? text_format("%.*s", (int)strcspn(field, ",\r"), field) : text_copy("");
}

void table_map_column(struct table *table, size_t column, double factor, double exponent)
{
    for (size_t row = 0; column < table->columns && row < table->rows; row++) {
        double *cell = &table->cells[row * table->columns + column];
        *cell = factor * pow(*cell, exponent);
    }
}
