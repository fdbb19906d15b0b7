#include "tools/triage/describe.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "base/log.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "base/ticket_files.h"
#include "corpus/crash_report.h"

/* The files named for crashes that do not repeat. */
#define TRIAGE_SHOWN_FILES 10u

/* Frees the piece. */
static void add_piece(struct text_buffer *text, const char *before, char *piece, const char *after)
{
    text_append(text, "%s%s%s", before, piece, after);
    free(piece);
}

struct words describe_time(uint64_t unix_seconds)
{
    struct words words = { "" };
    struct tm parts = { 0 };
    strftime(words.text, sizeof words.text, "%FT%TZ",
             gmtime_r(&(time_t){ (time_t)unix_seconds }, &parts));
    return words;
}

bool describe_age(const struct triage *triage, const struct bug *bug, uint64_t *seconds)
{
    uint64_t started = triage->campaign_started_unix;
    *seconds = bug->first_found_unix - MIN(bug->first_found_unix, started);
    return started && bug->first_found_unix + 1 >= started;
}

struct name_list describe_cycle(const struct bug *bug)
{
    struct name_list functions = { 0 };
    for (size_t i = 0; i < bug->cycle.count; i++) {
        name_list_add(&functions, bug->cycle.names[i]);
        functions.names[i][strcspn(functions.names[i], "\n")] = '\0';
    }
    return functions;
}

size_t describe_shown_frames(const struct stack *stack)
{
    for (size_t i = 0; i < MIN(stack->count, TRIAGE_SHOWN_FRAMES); i++)
        if (strcmp(stack->frames[i].function, "main") == 0 ||
            strcmp(stack->frames[i].function, "LLVMFuzzerTestOneInput") == 0)
            return i + 1;
    return MIN(stack->count, TRIAGE_SHOWN_FRAMES);
}

char *describe_totals(const struct triage *triage)
{
    struct text_buffer text = { 0 };
    text_append(&text, "%s", words_amount(triage->file_count, "crash file", "crash files").text);
    if (triage->hang_file_count > 0)
        text_append(&text, " and %s", words_amount(triage->hang_file_count, "hang", "hangs").text);
    text_append(&text, ": %s", words_amount(triage->bugs.count, "bug", "bugs").text);
    if (triage->not_repeated.count > 0)
        text_append(&text, ", and %s that did not %s again",
                    words_amount(triage->not_repeated.count, "file", "files").text,
                    triage->hang_file_count > 0 ? "crash or hang" : "crash");
    text_append(&text, ".");

    size_t known = 0;
    for (size_t i = 0; i < triage->bugs.count; i++)
        known += triage->bugs.items[i].is_known;
    if (triage->known.was_given)
        text_append(&text, " %zu new, %zu known, %zu fixed.", triage->bugs.count - known, known,
                    triage->known.fixed_count);
    return text.text;
}

char *describe_bug_title(const struct bug *bug)
{
    const struct crash *crash = &bug->example->crash;
    struct text_buffer text = { 0 };
    text_append(&text, "%s", crash->kind);
    if (*crash->access)
        text_append(&text, " (%s)", crash->access);
    if (crash_is(crash, KIND_EXCEPTION) && crash->message) {
        const char *type = crash->message;
        const char *end = strstr(type, ": ");
        text_append(&text, " (%.*s)", (int)(end ? (size_t)(end - type) : strlen(type)), type);
    }
    if (bug_place(bug))
        add_piece(&text, " in ", frame_in_words(bug_place(bug), false), "");
    if (bug_caller(bug))
        add_piece(&text, ", called from ", frame_in_words(bug_caller(bug), false), "");
    return text.text;
}

static void add_stack(struct text_buffer *text, const char *label, const struct stack *stack)
{
    for (size_t i = 0; i < describe_shown_frames(stack); i++) {
        text_append(text, "%-8s#%zu ", i == 0 ? label : "", i);
        add_piece(text, "", frame_in_words(&stack->frames[i], true), "\n");
    }
}

char *describe_stacks(const struct bug *bug)
{
    const struct crash *crash = &bug->example->crash;
    struct text_buffer text = { 0 };
    struct name_list cycle = describe_cycle(bug);
    for (size_t i = 0; i < cycle.count; i++)
        add_piece(&text, i == 0 ? "cycle   " : "        ", function_short_name(cycle.names[i]),
                  "\n");
    name_list_free(&cycle);

    add_stack(&text, "stack", &crash->stack);
    bool was_killed = bug_is_hang(bug) || crash_is(crash, KIND_OUT_OF_MEMORY);
    if (crash->stack.count == 0)
        text_append(&text, "stack   unknown: the program is static, %s\n",
                    was_killed ? "blocks signals, or was killed before it could be sampled"
                               : "handles the signal itself, or exits");
    add_stack(&text, "freed", &crash->freed);
    add_stack(&text, "alloc", &crash->allocated);
    return text.text;
}

char *describe_bug_details(const struct triage *triage, const struct bug *bug)
{
    const struct crash *crash = &bug->example->crash;
    struct text_buffer text = { 0 };
    if (crash->message)
        text_append(&text, "what    %s\n", crash->message);
    const char *status = bug->is_known ? " (known)" : " (new)";
    text_append(&text, "id      %s%s\n", bug->id, triage->known.was_given ? status : "");
    text_append(&text, "found   %s, first at %s",
                words_amount(bug->files.count, "file", "files").text,
                describe_time(bug->first_found_unix).text);
    uint64_t seconds;
    if (describe_age(triage, bug, &seconds))
        text_append(&text, ", after %s", words_duration(1000 * seconds).text);
    text_append(&text, "\nticket  %s/" TICKET_TEXT, bug->folder);
    text_append(&text, "\ninput   %s (%s, from %s%s)\nrepeat  %s\n", bug->input_path,
                words_amount(bug->input_size, "byte", "bytes").text,
                words_count(bug->example->size).text,
                bug->has_margin ? ", with a margin of depth" : "", bug->command);
    add_piece(&text, "", describe_stacks(bug), "");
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

static void print_fixed(const struct known *known, FILE *out)
{
    if (known->fixed_count > 0)
        fputs("\nFixed:\n", out);
    for (size_t i = 0; i < known->count; i++) {
        const struct known_bug *old = &known->items[i];
        if (old->is_fixed && old->successor)
            print_lines(out, "  ",
                        text_format("%s (its input now gives %s)", old->name, old->successor->id));
        else if (old->is_fixed)
            print_lines(out, "  ", text_copy(old->name));
    }
}

void describe_as_text(const struct triage *triage, FILE *out)
{
    for (size_t i = 0; i < triage->bugs.count; i++) {
        fprintf(out, "\nBug %zu: ", i + 1);
        print_lines(out, "", describe_bug_title(&triage->bugs.items[i]));
        print_lines(out, "  ", describe_bug_details(triage, &triage->bugs.items[i]));
    }
    if (triage->not_repeated.count > 0)
        fprintf(out, "\nDid not crash%s again:\n", triage->hang_file_count > 0 ? " or hang" : "");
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
    print_fixed(&triage->known, out);
    if (triage->bugs.count + triage->not_repeated.count + triage->known.fixed_count > 0)
        fputc('\n', out);
    print_lines(out, "", describe_totals(triage));
}
