#include "tools/triage/evidence.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/folder.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "base/text.h"
#include "tools/preload/crashtrace.h"
#include "tools/triage/blame.h"
#include "tools/triage/message.h"
#include "tools/triage/samples.h"

#define REPORT_MAX_BYTES (16u << 20)
#define OUTPUT_MAX_BYTES 4096u
#define OUTPUT_MAX_LINES 20u
#define MAX_LEAKS        32u

/* Each process has its own file. This is the first that has the phrase, or "". */
static char *read_file(const char *folder, const char *prefix, const char *phrase)
{
    struct error ignored;
    struct name_list names;
    char *text = NULL;
    folder_list(folder, &names, &ignored);
    for (size_t i = 0; i < names.count && !text; i++) {
        size_t size;
        char *path = path_join(folder, names.names[i]);
        if (starts_with(names.names[i], prefix))
            text = (char *)file_read(path, REPORT_MAX_BYTES, &size, &ignored);
        if (text && !strstr(text, phrase)) {
            free(text);
            text = NULL;
        }
        free(path);
    }
    name_list_free(&names);
    return text ? text : text_copy("");
}

/* Without what a sanitizer prints there as it catches a signal. */
static char *text_of_stderr(struct output_tail tail)
{
    char *text = memory_alloc(tail.size + 1, 1);
    for (size_t i = 0; i < tail.size; i++)
        text[i] = tail.bytes[i] ? tail.bytes[i] : '?';
    char *notice = strstr(text, "Sanitizer:DEADLYSIGNAL");
    while (notice && notice > text && isalpha((unsigned char)notice[-1]))
        notice--;
    if (notice)
        *notice = '\0';
    return text;
}

static char *last_lines(const char *text)
{
    const char *end = strchr(text, '\0');
    while (end > text && end[-1] == '\n')
        end--;
    const char *start = end;
    for (unsigned lines = 1; start > text && end - start < OUTPUT_MAX_BYTES; start--)
        if (start[-1] == '\n' && lines++ == OUTPUT_MAX_LINES)
            break;
    return start < end ? text_format("%.*s", (int)(end - start), start) : NULL;
}

/* Beside ASan, GCC's UBSan is a library of its own, which heeds log_path only for its summary. This
 * takes the rest out of the output. */
static char *complete_report(char *report, char *output)
{
    if (!starts_with(report, "SUMMARY: UndefinedBehavior"))
        return report;
    char *start = strchr(output, '\0');
    for (char *found = output; (found = strstr(found, "runtime error: ")); found++)
        start = found;
    while (start > output && start[-1] != '\n')
        start--;
    char *whole = text_format("%s%s", start, report);
    *start = '\0';
    free(report);
    return whole;
}

/* Of a signal the sanitizer tells more, but only libcrashtrace can unwind from a wild call. */
static void add_trace(struct crash *crash, const char *folder)
{
    char *text = read_file(folder, TRACE_CRASH_FILE, "SUMMARY: ");
    struct crash traced = crash_parse(text, 0);
    free(text);
    if (*traced.kind && crash->report) {
        free(traced.report);
        traced.report = crash->report;
        traced.was_denied_memory = crash->was_denied_memory;
        crash->report = NULL;
    }
    crash_free(*traced.kind ? crash : &traced);
    if (*traced.kind)
        *crash = traced;
}

static void read_crash(struct evidence *evidence, const struct run_result *run, bool has_sanitizer,
                       struct crashes *crashes)
{
    char *output = text_of_stderr(run->stderr_tail);
    char *report =
        complete_report(read_file(evidence->folder, SANITIZER_FILE, "SUMMARY: "), output);
    for (size_t leak = 0; leak < MAX_LEAKS; leak++) {
        struct crash crash = crash_parse(report, leak);
        if (leak > 0 && crash.stack.count == 0) {
            crash_free(&crash);
            break;
        }
        if (!*crash.kind || crash_is_signal(&crash))
            add_trace(&crash, evidence->folder);
        if (!*crash.kind)
            crash_set_ending(&crash, run->signal, run->exit_code);
        crash.has_sanitizer = has_sanitizer;
        crash.output = last_lines(output);
        symbols_resolve(&evidence->symbols, &crash.stack);
        symbols_resolve(&evidence->symbols, &crash.allocated);
        symbols_resolve(&evidence->symbols, &crash.freed);
        blame_find(&crash, &evidence->sources);
        message_find(&crash);
        crashes_add(crashes, crash);
    }
    free(report);
    free(output);
}

static void read_killed(struct evidence *evidence, bool is_late, bool has_sanitizer,
                        struct crashes *crashes)
{
    static const struct {
        bool is_late;
        const char *heading;
        const char *kind;
    } rows[] = { { false, TRACE_GROWING, KIND_OUT_OF_MEMORY },
                 { true, TRACE_RUNNING, KIND_ENDLESS_LOOP },
                 { true, TRACE_WAITING, KIND_ENDLESS_WAIT },
                 { true, TRACE_JOINING, KIND_ENDLESS_WAIT } };

    struct crash crash = { .has_sanitizer = has_sanitizer };
    crash_set_kind(&crash, is_late ? KIND_HANG : KIND_OUT_OF_MEMORY);
    for (size_t i = 0; i < COUNT_OF(rows) && !crash.report; i++) {
        if (rows[i].is_late != is_late)
            continue;
        crash.report = read_file(evidence->folder, TRACE_SAMPLES_FILE, rows[i].heading);
        if (samples_read(&crash, rows[i].heading, &evidence->symbols, &evidence->sources)) {
            crash_set_kind(&crash, rows[i].kind);
        } else {
            free(crash.report);
            crash.report = NULL;
        }
    }
    blame_find(&crash, &evidence->sources);
    crashes_add(crashes, crash);
}

void evidence_read(struct evidence *evidence, const struct run_result *run, bool has_sanitizer,
                   struct crashes *crashes)
{
    if (run->outcome == OUTCOME_TIMEOUT || run->out_of_memory)
        read_killed(evidence, run->outcome == OUTCOME_TIMEOUT, has_sanitizer, crashes);
    else if (run->outcome == OUTCOME_CRASH && !run->lost_server)
        read_crash(evidence, run, has_sanitizer, crashes);
}
