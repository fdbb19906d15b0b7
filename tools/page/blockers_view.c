#include "tools/page/blockers_view.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/numbers.h"
#include "tools/blockers/describe.h"
#include "tools/page/html.h"
#include "tools/running/source_text.h"

#define OPEN_BLOCKERS 3u
#define LINES_BEFORE  4u
#define LINES_AFTER   8u

/* The sign is for those who cannot tell the colours apart. */
struct marking {
    const char *class;
    char sign;
};

static struct marking marking_of(const struct blockers *blockers, const struct source_file *file,
                                 uint32_t line)
{
    struct marking marking = { "plain", ' ' };
    for (size_t i = source_file_seek(file, line); i < file->count && file->places[i]->line == line;
         i++) {
        if (blockers->reached.has[file->places[i] - blockers->graph.nodes])
            return (struct marking){ "reached", '+' };
        marking = (struct marking){ "missed", '-' };
    }
    return marking;
}

static void write_lines(FILE *page, const struct blockers *blockers, const struct node *branch,
                        uint32_t first, uint32_t last)
{
    const struct source_file *file = blockers->sources.files;
    while (file->path != branch->file)
        file++;
    struct source_text source = source_text_read(branch->file);
    last = MIN(last, source.line_count);
    for (uint32_t line = first; line <= last; line++) {
        struct marking marking = line == branch->line ? (struct marking){ "branch", '>' }
                                                      : marking_of(blockers, file, line);
        fprintf(page, "%s<span class=\"%s\"><i>%5u %c </i>",
                line == first ? "<pre class=\"source\"><code>" : "", marking.class, line,
                marking.sign);
        char *text = source_text_line(&source, line);
        html_text(page, text);
        free(text);
        fputs("\n</span>", page);
    }
    fputs(first <= last ? "</code></pre>\n" : "", page);
    source_text_free(&source);
}

static uint32_t lines_before(uint32_t line)
{
    return line > LINES_BEFORE ? line - LINES_BEFORE : 1;
}

/* A case may lie far from its switch. */
static void write_source(FILE *page, const struct blockers *blockers, const struct blocker *blocker)
{
    const struct node *branch = &blockers->graph.nodes[blocker->way->place];
    const struct node *next = blocker->next_place;
    uint32_t target = next && next->file == branch->file ? next->line : branch->line;
    if (branch->line == 0)
        return;
    if (target >= lines_before(branch->line) &&
        lines_before(target) <= branch->line + LINES_AFTER) {
        write_lines(page, blockers, branch, lines_before(branch->line),
                    MAX(target, branch->line) + LINES_AFTER);
        return;
    }
    write_lines(page, blockers, branch, lines_before(branch->line), branch->line + LINES_BEFORE);
    write_lines(page, blockers, branch, lines_before(target), target + LINES_AFTER);
}

void blockers_view_write(FILE *page, const struct blockers *blockers)
{
    char *totals = blockers_describe_totals(blockers);
    fputs("<h2>Blockers</h2>\n", page);
    html_element(page, "p", totals);
    free(totals);
    if (blockers->ranked_count > 0)
        fputs("<p class=\"legend\"><span class=\"branch\">&gt; stuck here</span> <span "
              "class=\"reached\">+ reached</span> <span class=\"missed\">- never "
              "reached</span></p>\n",
              page);
    for (size_t rank = 0; rank < blockers->ranked_count; rank++) {
        struct description description = blocker_describe(blockers, rank);
        fputs(rank < OPEN_BLOCKERS ? "<details open>" : "<details>", page);
        html_element(page, "summary", description.title);
        write_source(page, blockers, blockers->ranked[rank]);
        fputs("<dl>", page);
        for (size_t i = 0; i < BLOCKER_FACTS; i++) {
            html_element(page, "dt", description.facts[i].label);
            html_element(page, "dd", description.facts[i].text);
        }
        fputs("</dl></details>\n", page);
        description_free(&description);
    }
}

void blockers_view_write_absent(FILE *page, const struct error *err)
{
    char *text = text_format("The blockers could not be found: %s.", err->cause);
    fputs("<h2>Blockers</h2>\n", page);
    html_element(page, "p", text);
    free(text);
}
