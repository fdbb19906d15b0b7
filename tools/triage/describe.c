#include "tools/triage/describe.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "base/file.h"
#include "base/json.h"
#include "base/log.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "base/text.h"
#include "corpus/crash_report.h"
#include "report/words.h"

/* The frames shown for a bug, and the files named for crashes that do not repeat. */
#define TRIAGE_SHOWN_FRAMES 12u
#define TRIAGE_SHOWN_FILES  10u

/* Without a C++ function's types, which can fill a page. */
static void add_function(struct text_buffer *text, const char *function)
{
    if (!strchr(function, '(')) {
        text_append(text, "%s", function);
        return;
    }
    char *plain = text_copy(function);
    char *end = plain;
    unsigned depth = 0;
    for (const char *at = function; *at && !(depth == 0 && starts_with(at, " const")); at++) {
        if (depth == 0 && starts_with(at, "operator")) {
            size_t length = strlen("operator") + 1 +
                            strcspn(at + strlen("operator") + !!at[strlen("operator")], "(");
            end = mempcpy(end, at, strnlen(at, length));
            break;
        }
        depth += *at == '<' || *at == '(';
        if (depth == 0)
            *end++ = *at;
        if (depth == 0 && *at == ' ')
            end = plain;
        depth -= depth > 0 && (*at == '>' || *at == ')');
    }
    *end = '\0';
    text_append(text, "%s", plain + strspn(plain, ":"));
    free(plain);
}

static void add_frame(struct text_buffer *text, const struct frame *frame, bool with_folder)
{
    add_function(text, frame->function);
    if (frame->file)
        text_append(text, " at %s", with_folder ? frame->file : path_name(frame->file));
    if (frame->line)
        text_append(text, ":%u", frame->line);
}

static struct words utc_time(uint64_t unix_seconds)
{
    struct words words = { "" };
    struct tm parts = { 0 };
    strftime(words.text, sizeof words.text, "%FT%TZ",
             gmtime_r(&(time_t){ (time_t)unix_seconds }, &parts));
    return words;
}

static bool knows_age(const struct triage *triage, const struct bug *bug)
{
    return triage->campaign_started_unix &&
           bug->first_found_unix + 1 >= triage->campaign_started_unix;
}

static uint64_t age_seconds(const struct triage *triage, const struct bug *bug)
{
    return bug->first_found_unix - MIN(bug->first_found_unix, triage->campaign_started_unix);
}

static struct name_list cycle_functions(const struct bug *bug)
{
    struct name_list functions = { 0 };
    for (size_t i = 0; i < bug->cycle.count; i++) {
        name_list_add(&functions, bug->cycle.names[i]);
        functions.names[i][strcspn(functions.names[i], "\n")] = '\0';
    }
    return functions;
}

char *describe_totals(const struct triage *triage)
{
    struct text_buffer text = { 0 };
    text_append(&text, "%s: %s", words_amount(triage->file_count, "crash file", "crash files").text,
                words_amount(triage->bugs.count, "bug", "bugs").text);
    if (triage->not_repeated.count > 0)
        text_append(&text, ", and %s that did not crash again",
                    words_amount(triage->not_repeated.count, "file", "files").text);
    text_append(&text, ".");
    return text.text;
}

char *describe_bug_title(const struct bug *bug)
{
    const struct crash *crash = &bug->example->crash;
    const struct frame *place = bug_place(bug);
    struct text_buffer text = { 0 };
    text_append(&text, "%s", crash->kind);
    if (*crash->access)
        text_append(&text, " (%s)", crash->access);
    if (place) {
        text_append(&text, " in ");
        add_frame(&text, place, false);
    }
    return text.text;
}

char *describe_bug_details(const struct triage *triage, const struct bug *bug)
{
    const struct crash *crash = &bug->example->crash;
    struct text_buffer text = { 0 };
    text_append(&text, "found   %s, first at %s",
                words_amount(bug->files.count, "file", "files").text,
                utc_time(bug->first_found_unix).text);
    if (knows_age(triage, bug))
        text_append(&text, ", after %s", words_duration(1000 * age_seconds(triage, bug)).text);
    text_append(&text, "\ninput   %s (%s, from %s%s)\nrepeat  %s\n", bug->input_path,
                words_amount(bug->input_size, "byte", "bytes").text,
                words_count(bug->example->size).text,
                bug->has_margin ? ", with a margin of depth" : "", bug->command);

    struct name_list cycle = cycle_functions(bug);
    for (size_t i = 0; i < cycle.count; i++) {
        text_append(&text, "%-8s", i == 0 ? "cycle" : "");
        add_function(&text, cycle.names[i]);
        text_append(&text, "\n");
    }
    name_list_free(&cycle);
    for (size_t i = 0; i < MIN(crash->frame_count, TRIAGE_SHOWN_FRAMES); i++) {
        text_append(&text, "%-8s#%zu ", i == 0 ? "stack" : "", i);
        add_frame(&text, &crash->frames[i], true);
        text_append(&text, "\n");
        if (strcmp(crash->frames[i].function, "main") == 0 ||
            strcmp(crash->frames[i].function, "LLVMFuzzerTestOneInput") == 0)
            break;
    }
    if (strcmp(crash->kind, KIND_OUT_OF_MEMORY) == 0)
        text_append(
            &text,
            "stack   none: it was ended at --resident-limit. The command has no such limit.\n");
    else if (crash->frame_count == 0)
        text_append(
            &text, "stack   unknown: the program is static, handles the signal itself, or exits\n");
    return text.text;
}

/* Frees the text. */
static void print_lines(FILE *out, const char *indent, char *text)
{
    for (char *rest = text; rest && *rest;) {
        const char *line = strsep(&rest, "\n");
        fputs(indent, out);
        log_write_printable(out, line, strlen(line));
        fputc('\n', out);
    }
    free(text);
}

void describe_as_text(const struct triage *triage, FILE *out)
{
    for (size_t i = 0; i < triage->bugs.count; i++) {
        fprintf(out, "\nBug %zu: ", i + 1);
        print_lines(out, "", describe_bug_title(&triage->bugs.items[i]));
        print_lines(out, "  ", describe_bug_details(triage, &triage->bugs.items[i]));
    }
    if (triage->not_repeated.count > 0)
        fputs("\nDid not crash again:\n", out);
    for (size_t i = 0; i < MIN(triage->not_repeated.count, TRIAGE_SHOWN_FILES); i++) {
        const char *path = triage->not_repeated.names[i];
        char *report = crash_report_find(path);
        print_lines(out, "  ", text_format("%s (%s)", path, triage->reasons.names[i]));
        if (report)
            print_lines(out, "    ", text_format("What it showed when it died: %s", report));
        free(report);
    }
    if (triage->not_repeated.count > TRIAGE_SHOWN_FILES)
        fputs("  and others, which --json lists\n", out);
    fputs(triage->file_count > 0 ? "\n" : "", out);
    print_lines(out, "", describe_totals(triage));
}

static void write_names(struct json *json, const char *key, const struct name_list *names)
{
    json_texts(json, key, names->names, names->count);
}

static void write_place(struct json *json, const struct frame *frame)
{
    json_text(json, "function", frame ? frame->function : NULL);
    json_text(json, "file", frame ? frame->file : NULL);
    json_integer(json, "line", frame ? frame->line : 0);
}

static void write_bug(struct json *json, const struct triage *triage, const struct bug *bug)
{
    const struct crash *crash = &bug->example->crash;
    json_begin_object(json, NULL);
    json_text(json, "kind", crash->kind);
    json_text(json, "access", *crash->access ? crash->access : NULL);
    write_place(json, bug_place(bug));
    json_integer(json, "count", bug->files.count);
    json_text(json, "first_found", utc_time(bug->first_found_unix).text);
    json_real(json, "first_found_seconds",
              knows_age(triage, bug) ? (double)age_seconds(triage, bug) : NAN);
    json_text(json, "input", bug->input_path);
    json_integer(json, "input_size", bug->input_size);
    json_text(json, "command", bug->command);
    struct name_list cycle = cycle_functions(bug);
    write_names(json, "cycle", &cycle);
    name_list_free(&cycle);

    json_begin_list(json, "stack");
    size_t shown =
        bug->cycle.count > 0 ? MIN(crash->frame_count, TRIAGE_SHOWN_FRAMES) : crash->frame_count;
    for (size_t i = 0; i < shown; i++) {
        json_begin_object(json, NULL);
        write_place(json, &crash->frames[i]);
        json_text(json, "module", crash->frames[i].module);
        json_end_object(json);
    }
    json_end_list(json);
    write_names(json, "files", &bug->files);
    json_end_object(json);
}

void describe_as_json(const struct triage *triage, FILE *out)
{
    struct json json = { .out = out };
    json_begin_object(&json, NULL);
    json_integer(&json, "version", 1);
    json_integer(&json, "crash_files", triage->file_count);
    json_begin_list(&json, "bugs");
    for (size_t i = 0; i < triage->bugs.count; i++)
        write_bug(&json, triage, &triage->bugs.items[i]);
    json_end_list(&json);
    json_begin_list(&json, "not_repeated");
    for (size_t i = 0; i < triage->not_repeated.count; i++) {
        json_begin_object(&json, NULL);
        json_text(&json, "file", triage->not_repeated.names[i]);
        json_text(&json, "reason", triage->reasons.names[i]);
        char *report = crash_report_find(triage->not_repeated.names[i]);
        json_text(&json, "report", report);
        free(report);
        json_end_object(&json);
    }
    json_end_list(&json);
    json_end_object(&json);
}
