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

static size_t count_bugs(const struct triage *triage, bool of_hangs)
{
    size_t count = 0;
    for (size_t i = 0; i < triage->bugs.count; i++)
        count += triage->bugs.items[i].is_of_hangs == of_hangs;
    return count;
}

static void end_sentence(struct text_buffer *text, const struct tally *tally, const char *verb)
{
    if (tally->not_repeated.count > 0)
        text_append(text, ", and %s that did not %s again",
                    words_amount(tally->not_repeated.count, "file", "files").text, verb);
    text_append(text, ".");
}

/* Scripts read the last line. */
char *describe_totals(const struct triage *triage)
{
    struct text_buffer text = { 0 };
    if (triage->hangs.file_count + count_bugs(triage, true) > 0) {
        text_append(&text, "%s: %s",
                    words_amount(triage->hangs.file_count, "hang file", "hang files").text,
                    words_amount(count_bugs(triage, true), "cause", "causes").text);
        end_sentence(&text, &triage->hangs, "hang");
        text_append(&text, "\n");
    }
    text_append(&text, "%s: %s",
                words_amount(triage->crashes.file_count, "crash file", "crash files").text,
                words_amount(count_bugs(triage, false), "bug", "bugs").text);
    end_sentence(&text, &triage->crashes, "crash");

    size_t known = 0;
    for (size_t i = 0; i < triage->bugs.count; i++)
        known += triage->bugs.items[i].is_known;
    if (triage->known.was_given)
        text_append(&text, " %zu new, %zu known, %zu fixed.", triage->bugs.count - known, known,
                    triage->known.fixed_count);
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
    char *stacks = describe_stacks(bug);
    text_append(&text, "%s", stacks);
    free(stacks);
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

static void print_bugs(const struct triage *triage, bool of_hangs, FILE *out)
{
    size_t number = 0;
    for (size_t i = 0; i < triage->bugs.count; i++) {
        const struct bug *bug = &triage->bugs.items[i];
        if (bug->is_of_hangs != of_hangs)
            continue;
        fprintf(out, "\n%s %zu: ", of_hangs ? "Hang" : "Bug", ++number);
        print_lines(out, "", describe_bug_title(bug));
        print_lines(out, "  ", describe_bug_details(triage, bug));
    }
}

static void print_not_repeated(const struct tally *tally, const char *verb, FILE *out)
{
    if (tally->not_repeated.count > 0)
        fprintf(out, "\nDid not %s again:\n", verb);
    for (size_t i = 0; i < MIN(tally->not_repeated.count, TRIAGE_SHOWN_FILES); i++) {
        const char *path = tally->not_repeated.names[i];
        char *report = crash_report_find(path);
        print_lines(out, "  ", text_format("%s (%s)", path, tally->reasons.names[i]));
        if (report)
            print_lines(out, "    ", text_format("What it showed when it died: %s", report));
        free(report);
    }
    if (tally->not_repeated.count > TRIAGE_SHOWN_FILES)
        fputs("  and others, which --json lists\n", out);
}

void describe_as_text(const struct triage *triage, FILE *out)
{
    print_bugs(triage, false, out);
    print_not_repeated(&triage->crashes, "crash", out);
    print_bugs(triage, true, out);
    print_not_repeated(&triage->hangs, "hang", out);
    print_fixed(&triage->known, out);
    if (triage->crashes.file_count + triage->hangs.file_count + triage->known.count > 0)
        fputc('\n', out);
    print_lines(out, "", describe_totals(triage));
}
