#include "tools/triage/as_sarif.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/json.h"
#include "base/memory.h"
#include "base/text.h"
#include "config.h"
#include "tools/triage/describe.h"

#define SCHEMA                                                                                     \
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
#define ROOT_ID "SRCROOT"

struct log {
    struct json json;
    char *root; /* with a slash at its end */
};

static void write_uri(struct json *json, const char *path)
{
    struct text_buffer uri = { 0 };
    text_append(&uri, "%s", *path == '/' ? "file://" : "");
    for (const unsigned char *at = (const unsigned char *)path; *at; at++)
        text_append(&uri, isalnum(*at) || strchr("/-._~", *at) ? "%c" : "%%%02X", *at);
    json_text(json, "uri", uri.text);
    free(uri.text);
}

static void write_artifact(struct log *log, const char *path)
{
    char *resolved = *path == '/' ? realpath(path, NULL) : NULL;
    path = resolved ? resolved : path;
    path += starts_with(path, log->root) ? strlen(log->root) : 0;
    json_begin_object(&log->json, "artifactLocation");
    write_uri(&log->json, path);
    if (*path != '/')
        json_text(&log->json, "uriBaseId", ROOT_ID);
    json_end_object(&log->json);
    free(resolved);
}

/* Even in plain text, {0} is a placeholder and [a](b) a link. */
static void write_message(struct json *json, const char *key, const char *text)
{
    struct text_buffer plain = { 0 };
    for (const char *at = text; *at; at++) {
        text_append(&plain, "%c", *at);
        if (*at == '{' || *at == '}' || starts_with(at, "]("))
            text_append(&plain, "%c", *at == ']' ? ' ' : *at);
    }
    json_begin_object(json, key);
    json_text(json, "text", plain.text ? plain.text : "");
    json_end_object(json);
    free(plain.text);
}

/* Code scanning refuses a result with no file, so a frame without a source is in its module. */
static void write_location(struct log *log, const char *key, const struct frame *frame)
{
    struct json *json = &log->json;
    json_begin_object(json, key);
    json_begin_object(json, "physicalLocation");
    write_artifact(log, frame->file ? frame->file : frame->module);
    if (frame->file && frame->line) {
        json_begin_object(json, "region");
        json_integer(json, "startLine", frame->line);
        json_end_object(json);
    }
    json_end_object(json);
    if (frame->function) {
        json_begin_list(json, "logicalLocations");
        json_begin_object(json, NULL);
        json_text(json, "fullyQualifiedName", frame->function);
        json_text(json, "kind", "function");
        json_end_object(json);
        json_end_list(json);
    }
    json_end_object(json);
}

static void write_stack(struct log *log, const char *title, const struct stack *stack)
{
    struct json *json = &log->json;
    if (stack->count == 0)
        return;
    json_begin_object(json, NULL);
    write_message(json, "message", title);
    json_begin_list(json, "frames");
    for (size_t i = 0; i < describe_shown_frames(stack); i++) {
        json_begin_object(json, NULL);
        write_location(log, "location", &stack->frames[i]);
        json_text(json, "module", stack->frames[i].module);
        json_end_object(json);
    }
    json_end_list(json);
    json_end_object(json);
}

static void write_headline(struct json *json, const struct bug *bug)
{
    const struct crash *crash = &bug->example->crash;
    char *title = describe_bug_title(bug);
    char *text = text_format("%s%s%s", title, crash->message ? ": " : "",
                             crash->message ? crash->message : "");
    json_text(json, "ruleId", crash->kind);
    json_text(json, "level", crash_is(crash, KIND_SLOW) ? "warning" : "error");
    write_message(json, "message", text);
    free(text);
    free(title);
}

static void write_result(struct log *log, const struct triage *triage, const struct bug *bug)
{
    struct json *json = &log->json;
    const struct crash *crash = &bug->example->crash;
    const struct frame nowhere = { .module = bug->program.path };
    json_begin_object(json, NULL);
    write_headline(json, bug);
    json_begin_list(json, "locations");
    write_location(log, NULL, bug_place(bug) ? bug_place(bug) : &nowhere);
    json_end_list(json);
    json_begin_list(json, "stacks");
    write_stack(log, "Where it fails", &crash->stack);
    write_stack(log, "Where the memory was freed", &crash->freed);
    write_stack(log, "Where the memory was allocated", &crash->allocated);
    json_end_list(json);

    json_begin_object(json, "partialFingerprints");
    json_text(json, "bugId/v1", bug->id);
    json_end_object(json);
    if (triage->known.was_given)
        json_text(json, "baselineState", bug->is_known ? "unchanged" : "new");
    json_integer(json, "occurrenceCount", bug->files.count);
    json_begin_list(json, "attachments");
    json_begin_object(json, NULL);
    write_message(json, "description", "The minimised input");
    write_artifact(log, bug->input_path);
    json_end_object(json);
    json_end_list(json);
    json_begin_object(json, "properties");
    json_text(json, "command", bug->command);
    json_end_object(json);
    json_end_object(json);
}

/* Each kind of bug is a rule. */
static void write_tool(struct json *json, const struct bugs *bugs)
{
    struct name_list kinds = { 0 };
    json_begin_object(json, "tool");
    json_begin_object(json, "driver");
    json_text(json, "name", "MobFuzz");
    json_text(json, "version", MOBFUZZ_VERSION);
    json_begin_list(json, "rules");
    for (size_t i = 0; i < bugs->count; i++) {
        const char *kind = bugs->items[i].example->crash.kind;
        if (name_list_has(&kinds, kind))
            continue;
        name_list_add(&kinds, kind);
        json_begin_object(json, NULL);
        json_text(json, "id", kind);
        write_message(json, "shortDescription", words_format("%s, found by fuzzing", kind).text);
        json_end_object(json);
    }
    json_end_list(json);
    json_end_object(json);
    json_end_object(json);
    name_list_free(&kinds);
}

void triage_as_sarif(const struct triage *triage, const char *root, FILE *out)
{
    struct log log = { .json.out = out, .root = text_format("%s/", root[1] ? root : "") };
    struct json *json = &log.json;
    json_begin_object(json, NULL);
    json_text(json, "$schema", SCHEMA);
    json_text(json, "version", "2.1.0");
    json_begin_list(json, "runs");
    json_begin_object(json, NULL);
    write_tool(json, &triage->bugs);
    json_begin_object(json, "originalUriBaseIds");
    json_begin_object(json, ROOT_ID);
    write_uri(json, log.root);
    json_end_object(json);
    json_end_object(json);
    json_begin_list(json, "results");
    for (size_t i = 0; i < triage->bugs.count; i++)
        write_result(&log, triage, &triage->bugs.items[i]);
    json_end_list(json);
    json_end_object(json);
    json_end_list(json);
    json_end_object(json);
    free(log.root);
}
