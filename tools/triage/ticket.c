#include "tools/triage/ticket.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "base/shell.h"
#include "base/text.h"
#include "base/ticket_files.h"
#include "base/utf8.h"
#include "report/words.h"
#include "tools/triage/command.h"
#include "tools/triage/describe_bug.h"

/* So that the text fits a bug tracker's box. */
#define INLINE_INPUT_MAX_BYTES 1024u
#define REPORT_MAX_FRAMES      24u
#define SOURCE_REACH_LINES     5u

/* Markdown. Whatever comes from a program, a file or a user goes between more backticks than it has
 * in a row, where no character has a meaning. */

static void write_backticks(FILE *out, const char *text, size_t least)
{
    size_t count = least;
    for (const char *at = text; (at = strchr(at, '`')); at += strspn(at, "`"))
        count = MAX(count, strspn(at, "`") + 1);
    while (count-- > 0)
        fputc('`', out);
}

static void write_printable(FILE *out, const char *text, const char *allowed)
{
    for (size_t length; *text; text += MAX(length, 1)) {
        uint32_t unused;
        length = strchr(allowed, *text) ? 1 : utf8_printable_length(text, &unused);
        fwrite(length ? text : "?", 1, MAX(length, 1), out);
    }
}

/* These two free the text. */
static void write_span(FILE *out, const char *before, char *text, const char *after)
{
    const char *gap = strchr(text, '`') ? " " : "";
    fputs(before, out);
    write_backticks(out, text, 1);
    fputs(gap, out);
    write_printable(out, text, "");
    fputs(gap, out);
    write_backticks(out, text, 1);
    fputs(after, out);
    free(text);
}

static void write_block(FILE *out, const char *before, const char *language, char *text)
{
    fputs(before, out);
    write_backticks(out, text, 3);
    fprintf(out, "%s\n", language);
    write_printable(out, text, "\n\t");
    fputs(*text && text[strlen(text) - 1] == '\n' ? "" : "\n", out);
    write_backticks(out, text, 3);
    fputs("\n\n", out);
    free(text);
}

/* The ticket's parts */

/* False if the input is too long for that. */
static bool add_input_command(struct text_buffer *lines, const struct bug *bug)
{
    struct error too_long;
    size_t size;
    uint8_t *bytes = file_read(bug->ticket_input_path, INLINE_INPUT_MAX_BYTES, &size, &too_long);
    if (!bytes)
        return false;
    text_append(lines, "printf '");
    for (size_t i = 0; i < size; i++) {
        bool is_plain = bytes[i] >= ' ' && bytes[i] <= '~' && !strchr("%\\'", bytes[i]) &&
                        (i > 0 || bytes[i] != '-');
        text_append(lines, is_plain ? "%c" : "\\%03o", bytes[i]);
    }
    shell_append(lines, "' >", path_name(bug->ticket_input_path));
    text_append(lines, "\n");
    free(bytes);
    return true;
}

/* The reader has no folder of ours, so the input is taken from the current one. */
static void write_steps(FILE *out, const struct bug *bug, const struct setup *setup)
{
    fputs("## To repeat it\n\n", out);
    struct text_buffer lines = { 0 };
    if (setup->working_folder) {
        shell_append(&lines, "cd ", setup->working_folder);
        text_append(&lines, "\n");
    }
    if (!add_input_command(&lines, bug)) {
        write_span(out, "Attached is ", text_copy(path_name(bug->ticket_input_path)), "");
        fprintf(out, ", of %s bytes.\n\n", words_count(bug->input_size).text);
    }
    struct setup here = *setup;
    here.working_folder = NULL;
    char *command =
        command_for(&here, bug->build, path_name(bug->ticket_input_path), &bug->example->crash);
    text_append(&lines, "%s", command);
    free(command);
    write_block(out, "", "sh", lines.text);
}

static bool is_newer(const char *path, const char *other)
{
    struct stat first;
    struct stat second;
    return stat(path, &first) == 0 && stat(other, &second) == 0 && first.st_mtime > second.st_mtime;
}

static void write_source(FILE *out, const char *before, const struct frame *frame,
                         struct sources *sources)
{
    char *excerpt =
        frame && frame->file ? source_excerpt(sources, frame, SOURCE_REACH_LINES) : NULL;
    if (!excerpt)
        return;
    write_span(out, before, frame_in_words(frame, false),
               is_newer(frame->file, frame->module) ? ", which is newer than the build:\n\n"
                                                    : ":\n\n");
    write_block(out, "", "", excerpt);
}

/* Without the map of shadow bytes, or the far ends of long stacks. */
static char *shorten(const char *report)
{
    struct text_buffer kept = { 0 };
    for (const char *line = report; *line && !starts_with(line, "Shadow bytes");) {
        size_t length = strcspn(line, "\n");
        const char *word = line + strspn(line, " ");
        unsigned long frame = *word == '#' ? strtoul(word + 1, NULL, 10) : 0;
        if (frame == REPORT_MAX_FRAMES)
            text_append(&kept, "    ...\n");
        else if (frame < REPORT_MAX_FRAMES && !starts_with(line, "====") && (kept.text || length))
            text_append(&kept, "%.*s\n", (int)length, line);
        line += length + (line[length] == '\n');
    }
    return kept.text ? kept.text : text_copy("");
}

static void write_identity(FILE *out, struct identity identity)
{
    struct text_buffer text = { 0 };
    text_append(&text, "%s\n", identity.path);
    if (identity.sha256)
        text_append(&text, "SHA-256   %s\n", identity.sha256);
    if (identity.build_id)
        text_append(&text, "build id  %s\n", identity.build_id);
    if (identity.compilers)
        text_append(&text, "built by  %s\n", identity.compilers);
    write_block(out, "", "", text.text);
}

static char *compose_text(const struct bug *bug, const char *report, struct lab *lab,
                          struct identities *identities)
{
    const struct crash *crash = &bug->example->crash;
    const struct frame *place = bug_place(bug);
    struct text_stream stream;
    text_stream_begin(&stream);
    FILE *out = stream.out;
    write_span(out, "# ", describe_bug_title(bug), "\n\n");
    if (crash->message)
        write_span(out, "", text_copy(crash->message), "\n\n");
    write_span(out, "Found by fuzzing. Its id is ", text_copy(bug->id), ".\n\n");
    write_steps(out, bug, lab->setup);

    fputs("## Where\n\n", out);
    if (place && place->file && !place->line && !bug_is_hang(bug))
        fputs("The optimiser has lost the line, which a build with `-O0` keeps.\n\n", out);
    write_source(out, "In ", place, &lab->evidence.sources);
    write_source(out, "Called from ", bug_caller(bug), &lab->evidence.sources);
    write_source(out, "The memory was freed in ", crash->freed.frames, &lab->evidence.sources);
    write_block(out, "", "",
                strstr(report, "Sanitizer: ") ? shorten(report) : describe_stacks(bug));
    if (crash->output)
        write_block(out, "Its stderr ends with:\n\n", "", text_copy(crash->output));

    fputs("## The build\n\n", out);
    write_identity(out, bug->program);
    if (place && path_exists(place->module) && !path_same_file(place->module, bug->program.path))
        write_identity(out, identity_of(identities, place->module));
    return text_stream_end(&stream);
}

/* Frees the text. */
static bool save(const struct bug *bug, const char *name, char *text, mode_t mode,
                 struct error *err)
{
    char *path = path_join(bug->folder, name);
    bool ok = file_write(path, text, strlen(text), err);
    chmod(path, mode);
    free(path);
    free(text);
    return ok;
}

bool ticket_write(struct bug *bug, struct lab *lab, struct identities *identities,
                  struct error *err)
{
    const struct crash *crash = &bug->example->crash;
    bug->program = identity_of(identities, lab->setup->builds[bug->build].items[0]);
    char *report = symbols_name_report(&lab->evidence.symbols, crash->report ? crash->report : "");
    char *command = command_for(lab->setup, bug->build, bug->ticket_input_path, crash);
    bool ok =
        save(bug, TICKET_TEXT, compose_text(bug, report, lab, identities), 0600, err) &&
        save(bug, TICKET_SCRIPT, text_format("#!/usr/bin/env bash\n%s\n", command), 0700, err) &&
        save(bug, TICKET_REPORT,
             text_format("%s%s%s%s", report, crash->output ? "\nIts stderr ends with:\n" : "",
                         crash->output ? crash->output : "", crash->output ? "\n" : ""),
             0600, err);
    free(command);
    free(report);
    return ok;
}
