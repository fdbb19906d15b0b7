#include "tools/triage/as_json.h"

#include <math.h>
#include <stdlib.h>

#include "base/json.h"
#include "base/numbers.h"
#include "corpus/crash_report.h"
#include "tools/triage/describe.h"

static void write_place(struct json *json, const struct frame *frame)
{
    json_text(json, "function", frame ? frame->function : NULL);
    json_text(json, "file", frame ? frame->file : NULL);
    json_integer(json, "line", frame ? frame->line : 0);
}

static void write_stack(struct json *json, const char *key, const struct stack *stack, size_t most)
{
    json_begin_list(json, key);
    for (size_t i = 0; i < MIN(stack->count, most); i++) {
        json_begin_object(json, NULL);
        write_place(json, &stack->frames[i]);
        json_text(json, "module", stack->frames[i].module);
        json_end_object(json);
    }
    json_end_list(json);
}

static void write_program(struct json *json, const struct identity *identity)
{
    json_begin_object(json, "program");
    json_text(json, "path", identity->path);
    json_text(json, "sha256", identity->sha256);
    json_text(json, "build_id", identity->build_id);
    json_text(json, "compilers", identity->compilers);
    json_end_object(json);
}

static void write_bug(struct json *json, const struct triage *triage, const struct bug *bug)
{
    const struct crash *crash = &bug->example->crash;
    const char *status = bug->is_known ? "known" : "new";
    uint64_t seconds;
    json_begin_object(json, NULL);
    json_text(json, "id", bug->id);
    json_text(json, "status", triage->known.was_given ? status : NULL);
    json_text(json, "kind", crash->kind);
    json_text(json, "access", *crash->access ? crash->access : NULL);
    json_text(json, "message", crash->message);
    write_place(json, bug_place(bug));
    json_integer(json, "count", bug->files.count);
    json_text(json, "first_found", describe_time(bug->first_found_unix).text);
    json_real(json, "first_found_seconds",
              describe_age(triage, bug, &seconds) ? (double)seconds : NAN);
    json_text(json, "folder", bug->folder);
    json_text(json, "input", bug->input_path);
    json_integer(json, "input_size", bug->input_size);
    json_text(json, "command", bug->command);
    write_program(json, &bug->program);

    struct name_list cycle = describe_cycle(bug);
    json_texts(json, "cycle", cycle.names, cycle.count);
    name_list_free(&cycle);
    write_stack(json, "stack", &crash->stack, bug->cycle.count ? TRIAGE_SHOWN_FRAMES : SIZE_MAX);
    write_stack(json, "allocated", &crash->allocated, SIZE_MAX);
    write_stack(json, "freed", &crash->freed, SIZE_MAX);
    json_texts(json, "files", bug->files.names, bug->files.count);
    json_end_object(json);
}

static void write_fixed(struct json *json, const struct known_bug *old)
{
    json_begin_object(json, NULL);
    json_text(json, "id", old->name);
    json_text(json, "input", old->input);
    json_text(json, "now_gives", old->successor ? old->successor->id : NULL);
    json_end_object(json);
}

static void write_bugs(struct json *json, const char *key, const struct triage *triage,
                       bool of_hangs)
{
    json_begin_list(json, key);
    for (size_t i = 0; i < triage->bugs.count; i++)
        if (triage->bugs.items[i].is_of_hangs == of_hangs)
            write_bug(json, triage, &triage->bugs.items[i]);
    json_end_list(json);
}

static void write_not_repeated(struct json *json, const char *key, const struct tally *tally)
{
    json_begin_list(json, key);
    for (size_t i = 0; i < tally->not_repeated.count; i++) {
        char *report = crash_report_find(tally->not_repeated.names[i]);
        json_begin_object(json, NULL);
        json_text(json, "file", tally->not_repeated.names[i]);
        json_text(json, "reason", tally->reasons.names[i]);
        json_text(json, "report", report);
        json_end_object(json);
        free(report);
    }
    json_end_list(json);
}

void triage_as_json(const struct triage *triage, FILE *out)
{
    struct json json = { .out = out };
    json_begin_object(&json, NULL);
    json_integer(&json, "version", 1);
    json_integer(&json, "crash_files", triage->crashes.file_count);
    write_bugs(&json, "bugs", triage, false);
    write_not_repeated(&json, "not_repeated", &triage->crashes);
    json_integer(&json, "hang_files", triage->hangs.file_count);
    write_bugs(&json, "hangs", triage, true);
    write_not_repeated(&json, "hangs_not_repeated", &triage->hangs);
    json_begin_list(&json, "fixed");
    for (size_t i = 0; i < triage->known.count; i++)
        if (triage->known.items[i].is_fixed)
            write_fixed(&json, &triage->known.items[i]);
    json_end_list(&json);
    json_end_object(&json);
}
