#include "tools/page/yields.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/numbers.h"
#include "corpus/layout.h"
#include "corpus/stats_reader.h"
#include "corpus/table.h"
#include "report/words.h"
#include "tools/page/html.h"

#define MAX_YIELDS 64u

struct yield {
    char *name;
    uint64_t runs;
    uint64_t finds;
};

struct yields {
    struct yield items[MAX_YIELDS];
    size_t count;
};

static void add(struct yields *yields, const char *name, uint64_t runs, uint64_t finds)
{
    if (runs > 0 && yields->count < MAX_YIELDS)
        yields->items[yields->count++] = (struct yield){ text_copy(name), runs, finds };
}

static double per_million(const struct yield *yield)
{
    return 1e6 * (double)yield->finds / (double)yield->runs;
}

static int compare_yields(const void *a, const void *b)
{
    return (per_million(a) < per_million(b)) - (per_million(a) > per_million(b));
}

/* Frees the names. */
static void write_table(FILE *page, const char *heading, struct yields *yields)
{
    if (yields->count == 0)
        return;
    qsort(yields->items, yields->count, sizeof *yields->items, compare_yields);
    fprintf(page,
            "<table><tr><th>%s<th>Runs<th>Finds<th colspan=\"2\">Finds per million runs</tr>\n",
            heading);
    for (struct yield *yield = yields->items; yield < yields->items + yields->count; yield++) {
        fputs("<tr>", page);
        html_element(page, "td", yield->name);
        fprintf(page,
                "<td>%s<td>%s<td>%s<td><div class=\"bar\" style=\"width: %.1fem\"></div></tr>\n",
                words_count(yield->runs).text, words_count(yield->finds).text,
                words_real(per_million(yield)).text,
                12 * per_million(yield) / MAX(per_million(yields->items), 1));
        free(yield->name);
    }
    fputs("</table>\n", page);
}

/* Both values read "name=N name=N ...", in the same order. */
static struct yields read_stages(const char *stats)
{
    struct yields yields = { 0 };
    char *all_runs = stats_text(stats, "stage_execs");
    char *all_finds = stats_text(stats, "stage_finds");
    for (char *next_runs = all_runs, *next_finds = all_finds; next_runs && next_finds;) {
        char *runs = strsep(&next_runs, " ");
        const char *name = strsep(&runs, "=");
        const char *finds = strchr(strsep(&next_finds, " "), '=');
        if (runs && finds)
            add(&yields, name, strtoull(runs, NULL, 10), strtoull(finds + 1, NULL, 10));
    }
    free(all_runs);
    free(all_finds);
    return yields;
}

static uint64_t count_in(const struct table *table, size_t row, const char *column)
{
    double count = table_cell(table, row, table_column(table, column));
    return count > 0 && count < 0x1p64 ? (uint64_t)count : 0;
}

static struct yields read_operators(const char *instance)
{
    struct yields yields = { 0 };
    struct table table = table_of_instance(instance, OPERATORS_FILE);
    for (size_t row = 0; row < table.rows; row++) {
        char *name = table_word(&table, row, 0);
        add(&yields, name, count_in(&table, row, "runs"), count_in(&table, row, "finds"));
        free(name);
    }
    table_free(&table);
    return yields;
}

void yields_write(FILE *page, const char *instance, const char *stats)
{
    struct yields stages = read_stages(stats);
    struct yields operators = read_operators(instance);
    if (stages.count + operators.count > 0)
        fputs("<h3>Yields</h3>\n<p>A havoc mutant counts for each operator that had a part in "
              "it.</p>\n",
              page);
    write_table(page, "Stage", &stages);
    write_table(page, "Operator", &operators);
}
