#include "tools/page/page.h"

#include <stdlib.h>
#include <time.h>

#include "base/file.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "config.h"
#include "corpus/instances.h"
#include "corpus/stats_reader.h"
#include "report/words.h"
#include "tools/page/advice.h"
#include "tools/page/charts.h"
#include "tools/page/html.h"
#include "tools/page/yields.h"
#include "tools/triage/describe.h"

/* Instances that get charts, and files that are named. More would only slow the page. */
#define CHARTED_INSTANCES 16u
#define NAMED_FILES       50u

static const char head[] =
    "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
    "<meta name=\"viewport\" content=\"width=device-width\">\n"
    "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; img-src data:; "
    "style-src 'unsafe-inline'\">\n"
    "<style>\n"
    "body { font: 15px/1.45 sans-serif; color: #222; max-width: 1000px; margin: 2em auto; padding: "
    "0 1em; overflow-wrap: anywhere }\n"
    "h2 { margin-top: 1.8em; border-bottom: 1px solid #ccc }\n"
    "table { display: block; overflow-x: auto; border-collapse: collapse; margin: 1em 0; "
    "overflow-wrap: normal }\n"
    "th, td { padding: .15em .7em; text-align: right; border-bottom: 1px solid #eee }\n"
    "th:first-child, td:first-child, th[colspan] { text-align: left }\n"
    "pre { background: #f6f6f6; padding: .7em; overflow-x: auto; font-size: 13px }\n"
    "@media (min-width: 700px) { details > pre:not(.source) { white-space: pre-wrap } }\n"
    "summary { cursor: pointer; font-weight: bold; margin: .4em 0 }\n"
    "figure { margin: 0; overflow-x: auto }\n"
    "img { max-width: 100%; min-width: 700px }\n"
    "iframe { width: 100%; height: 80vh; border: 1px solid #ccc }\n"
    ".advice { background: #fff6dc; border-left: 4px solid #e6a700; padding: .6em 1em }\n"
    ".legend span { padding: .1em .5em; display: inline-block }\n"
    "dl { display: grid; grid-template-columns: max-content 1fr; gap: .2em 1em; margin: 0 0 1.5em "
    "}\n"
    "dt { color: #555 }\n"
    "dd { margin: 0 }\n"
    ".source { padding: 0; tab-size: 4 }\n"
    ".source code { display: table; min-width: 100% }\n"
    ".source span { display: block }\n"
    ".source i { font-style: normal; color: #555; user-select: none }\n"
    ".reached { background: #dff0e0 }\n"
    ".missed { background: #fbdedb }\n"
    ".branch { background: #ffe48a; font-weight: bold }\n"
    ".bar { background: #0072b2; height: .7em }\n"
    "</style>\n";

static const struct {
    const char *heading;
    const char *key;
} count_columns[] = { { "Runs", "execs_done" },
                      { "Edges", "edges_found" },
                      { "Queue", "paths_total" },
                      { "Crashes", "unique_crashes" },
                      { "Hangs", "unique_hangs" } };

static void write_value(FILE *page, const char *tag, const char *stats, const char *key)
{
    char *value = stats_text(stats, key);
    html_element(page, tag, value);
    free(value);
}

static void write_figures(FILE *page, const char *instance)
{
    char *stats = stats_read_or_empty(instance);
    uint64_t seconds = stats_run_seconds(stats);
    fputs("<tr>", page);
    html_element(page, "td", path_name(instance));
    html_element(page, "td", words_duration(1000 * seconds).text);
    html_element(page, "td", words_count(stats_number(stats, "execs_done") / MAX(seconds, 1)).text);
    for (size_t i = 0; i < COUNT_OF(count_columns); i++) {
        const char *key = count_columns[i].key;
        html_element(page, "td",
                     stats_has_number(stats, key) ? words_count(stats_number(stats, key)).text
                                                  : "");
    }
    write_value(page, "td", stats, "stability");
    write_value(page, "td", stats, "executor");
    fputs("</tr>\n", page);
    free(stats);
}

static void write_advice(FILE *page, const struct name_list *instances)
{
    fputs("<h2>Advice</h2>\n", page);
    size_t count = 0;
    for (size_t i = 0; i < MIN(instances->count, CHARTED_INSTANCES); i++) {
        struct name_list advice = { 0 };
        char *stats = stats_read_or_empty(instances->names[i]);
        advice_for(stats, &advice);
        for (size_t j = 0; j < advice.count; j++, count++) {
            fputs("<p class=\"advice\">", page);
            if (instances->count > 1)
                html_element(page, "b",
                             words_format("%.100s: ", path_name(instances->names[i])).text);
            html_text(page, advice.names[j]);
            fputs("</p>\n", page);
        }
        name_list_free(&advice);
        free(stats);
    }
    if (count == 0)
        fputs("<p>The statistics show nothing wrong.</p>\n", page);
}

void page_begin(FILE *page, const char *folder, const struct name_list *instances)
{
    char *stats = stats_read_or_empty(instances->names[0]);
    char *banner = stats_text(stats, "afl_banner");
    char *title = text_format("Fuzzing report: %s", *banner ? banner : folder);
    fputs(head, page);
    html_element(page, "title", title);
    html_element(page, "h1", title);
    fputs("\n<p>", page);
    write_value(page, "code", stats, "command_line");

    fputs("</p>\n<table><tr><th>Instance<th>Time<th>Runs/s", page);
    for (size_t i = 0; i < COUNT_OF(count_columns); i++)
        html_element(page, "th", count_columns[i].heading);
    fputs("<th>Stability<th>Executor</tr>\n", page);
    for (size_t i = 0; i < instances->count; i++)
        write_figures(page, instances->names[i]);
    fputs("</table>\n", page);
    write_advice(page, instances);
    free(title);
    free(banner);
    free(stats);
}

static void write_files(FILE *page, const char *heading, const struct name_list *paths)
{
    if (paths->count == 0)
        return;
    fprintf(page, "<details><summary>%s (%s)</summary><pre>", heading,
            words_count(paths->count).text);
    for (size_t i = 0; i < MIN(paths->count, NAMED_FILES); i++) {
        html_text(page, paths->names[i]);
        fputc('\n', page);
    }
    fputs(paths->count > NAMED_FILES ? "...</pre></details>\n" : "</pre></details>\n", page);
}

static void write_findings(FILE *page, const char *heading, const struct name_list *instances,
                           const char *subfolder)
{
    struct name_list paths = { 0 };
    for (size_t i = 0; i < instances->count; i++)
        instances_list_files(instances->names[i], subfolder, &paths);
    write_files(page, heading, &paths);
    name_list_free(&paths);
}

/* Frees the text. */
static void write_made_text(FILE *page, const char *tag, char *text)
{
    html_element(page, tag, text);
    free(text);
}

void page_add_bugs(FILE *page, const struct triage *triage)
{
    fputs("<h2>Bugs</h2>\n", page);
    write_made_text(page, "p", describe_totals(triage));
    for (size_t i = 0; i < triage->bugs.count; i++) {
        fputs(i == 0 ? "<details open>" : "<details>", page);
        write_made_text(page, "summary", describe_bug_title(&triage->bugs.items[i]));
        write_made_text(page, "pre", describe_bug_details(triage, &triage->bugs.items[i]));
        fputs("</details>\n", page);
    }
    write_files(page, "Did not crash again", &triage->crashes.not_repeated);
    write_files(page, "Did not hang again", &triage->hangs.not_repeated);
}

void page_add_unsorted_crashes(FILE *page, const struct name_list *instances, const char *reason)
{
    fputs("<h2>Bugs</h2>\n", page);
    write_made_text(page, "p", text_format("The crashes were not sorted into bugs: %s.", reason));
    write_findings(page, "Crashes", instances, "crashes");
    write_findings(page, "Hangs", instances, "hangs");
}

bool page_add_instances(FILE *page, const struct name_list *instances, struct error *err)
{
    bool ok = true;
    fputs("<h2>Progress</h2>\n", page);
    for (size_t i = 0; ok && i < MIN(instances->count, CHARTED_INSTANCES); i++) {
        const char *instance = instances->names[i];
        char *stats = stats_read_or_empty(instance);
        if (instances->count > 1) {
            fputs(i == 0 ? "<details open>" : "<details>", page);
            html_element(page, "summary", path_name(instance));
        }
        ok = charts_write(page, instance, stats, err);
        yields_write(page, instance, stats);
        fputs(instances->count > 1 ? "</details>\n" : "", page);
        free(stats);
    }
    return ok;
}

void page_add_failure(FILE *page, const struct error *err)
{
    write_made_text(page, "p", text_format("The rest of this page is missing: %s.", err->cause));
}

void page_end(FILE *page)
{
    char date[64];
    struct tm parts = { 0 };
    strftime(date, sizeof date, "%F %R UTC", gmtime_r(&(time_t){ time(NULL) }, &parts));
    fprintf(page, "<hr><p>Written by MobFuzz " MOBFUZZ_VERSION " on %s.</p>\n</html>\n", date);
}
