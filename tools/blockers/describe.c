#include "tools/blockers/describe.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/log.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "report/words.h"
#include "tools/blockers/wording.h"
#include "tools/running/source_text.h"

static char *word_condition(const struct node *place)
{
    if (place->line == 0)
        return text_copy("unknown, as the build has no line for it");
    struct source_text source = source_text_read(place->file);
    char *line = place->line <= source.line_count ? source_text_line(&source, place->line) : NULL;
    char *text = line ? text_copy(line + strspn(line, " \t"))
                      : text_format("unknown, as %s cannot be read", place->file);
    for (char *tab = text; (tab = strchr(tab, '\t'));)
        *tab = ' ';
    free(line);
    source_text_free(&source);
    return text;
}

static char *word_behind(const struct blocker *blocker)
{
    struct text_buffer text = { 0 };
    if (blocker->next_place)
        text_append(&text, "line %u", blocker->next_place->line);
    for (size_t i = 0; i < NAMED_FUNCTIONS && blocker->functions[i]; i++)
        text_append(&text, "%s%s", text.size ? ", " : "", blocker->functions[i]);
    text_append(&text, "%s", blocker->functions[NAMED_FUNCTIONS - 1] ? ", ..." : "");
    return text.text;
}

struct description blocker_describe(const struct blockers *blockers, size_t rank)
{
    static const char *const answers[] = { [INFLUENCE_UNKNOWN] = "Unknown",
                                           [INFLUENCE_NONE] = "None",
                                           [INFLUENCE_INDIRECT] = "Indirect",
                                           [INFLUENCE_DIRECT] = "Direct" };
    const struct blocker *blocker = blockers->ranked[rank];
    const struct node *place = &blockers->graph.nodes[blocker->way->place];
    const struct visits *visits = &blockers->visits[blocker->way->from];
    char *where = word_place(blockers, blocker->way->place);
    struct stat source;
    bool is_newer = stat(place->file, &source) == 0 && source.st_mtime > blockers->built_at;
    struct description description = {
        text_format("%zu. %s in %s keeps %s from running%s%s", rank + 1, where, place->name,
                    words_amount(blocker->lines, "line", "lines").text,
                    blockers->unsure.has[blocker->way->to] ? ", unless a crash went that way" : "",
                    is_newer ? " (the source is newer than the build)" : ""),
        { { "Condition", word_condition(place) },
          { "Needs", word_need(&blockers->graph, blocker->way) },
          { "Nearest", word_values(blocker) },
          { "Leads to", word_behind(blocker) },
          { "Input", text_format("%s (%s there)", blockers->entries.files[visits->example].path,
                                 words_amount(visits->count, "entry gets", "entries get").text) },
          { "Influence", text_format("%s. %s", answers[blocker->influence], blocker->reason) },
          { "Advice", text_copy(blocker->advice) } }
    };
    free(where);
    return description;
}

void description_free(struct description *description)
{
    free(description->title);
    for (size_t i = 0; i < BLOCKER_FACTS; i++)
        free(description->facts[i].text);
}

char *blockers_describe_totals(const struct blockers *blockers)
{
    const struct source_files *sources = &blockers->sources;
    const uint32_t *first_link = blockers->graph.in.first;
    size_t reached = 0;
    size_t total = 0;
    bool has_lines = false;
    for (size_t i = 0; i < sources->place_count; i++) {
        size_t place = (size_t)(sources->places[i] - blockers->graph.nodes);
        reached += blockers->reached.has[place];
        total += first_link[place] < first_link[place + 1]; /* some block holds it */
        has_lines |= sources->places[i]->line > 0;
    }
    struct text_buffer text = { 0 };
    text_append(&text, "The campaign reaches %s of %s lines with code (%zu%%).",
                words_count(reached).text, words_count(total).text, 100 * reached / MAX(total, 1));
    if (!has_lines)
        text_append(&text, " The build lacks -g, so each function counts as one line.");
    if (blockers->ranked_count == 0)
        text_append(&text, " No branch that it reaches leads to another.");
    else if (*blockers->root)
        text_append(&text, " Sources are in %s.", blockers->root);
    return text.text;
}

static void print_line(FILE *out, const char *text)
{
    log_write_printable(out, text, strlen(text));
    fputc('\n', out);
}

void blockers_print(const struct blockers *blockers, FILE *out)
{
    char *totals = blockers_describe_totals(blockers);
    print_line(out, totals);
    free(totals);
    for (size_t rank = 0; rank < blockers->ranked_count; rank++) {
        struct description description = blocker_describe(blockers, rank);
        fputc('\n', out);
        print_line(out, description.title);
        for (size_t i = 0; i < BLOCKER_FACTS; i++) {
            fprintf(out, "   %-11s", description.facts[i].label);
            print_line(out, description.facts[i].text);
        }
        description_free(&description);
    }
}
