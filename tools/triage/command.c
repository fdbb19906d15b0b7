#include "tools/triage/command.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/utf8.h"
#include "executor/word_list.h"

static bool is_printable(const char *word)
{
    uint32_t unused;
    for (size_t length; (length = utf8_printable_length(word, &unused));)
        word += length;
    return !*word;
}

/* $'...' keeps the command on one line of text, which a terminal, JSON and HTML all pass on. */
static void add_escaped(struct text_buffer *line, const char *before, const char *word)
{
    text_append(line, "%s$'", before);
    while (*word) {
        uint32_t unused;
        size_t length = utf8_printable_length(word, &unused);
        if (*word == '\n')
            text_append(line, "\\n");
        else if (length == 0)
            text_append(line, "\\%03o", (unsigned char)*word);
        else
            text_append(line, "%s%.*s", strchr("'\\", *word) ? "\\" : "", (int)length, word);
        word += length ? length : 1;
    }
    text_append(line, "'");
}

static void add_quoted(struct text_buffer *line, const char *before, const char *word)
{
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+/.,:";
    if (!is_printable(word)) {
        add_escaped(line, before, word);
        return;
    }
    const char *quote = *word && !word[strspn(word, plain)] ? "" : "'";
    text_append(line, "%s%s", before, quote);
    for (; *word; word++)
        text_append(line, *word == '\'' ? "'\\'%c" : "%c", *word);
    text_append(line, "%s", quote);
}

static void add_variables(struct text_buffer *line, const struct target_config *target,
                          const char *program, const struct crash *crash)
{
    struct error ignored;
    struct word_list variables = { 0 };
    if (target->environment)
        word_list_assign_words(&variables, target->environment, &ignored);
    if (target->preload)
        word_list_add(&variables, text_format("LD_PRELOAD=%s", target->preload));
    if (crash->is_recoverable)
        word_list_add(&variables, text_copy("UBSAN_OPTIONS=halt_on_error=1"));
    for (size_t i = 0; i < variables.count; i++)
        add_quoted(line, i == 0 ? "env " : " ", variables.items[i]);
    text_append(line, "%s", variables.count > 0 ? " " : "");
    /* env would take such a path for one more variable. */
    if (variables.count > 0 && strchr(program, '='))
        text_append(line, "sh -c 'exec \"$@\"' sh ");
    word_list_free(&variables);
}

char *command_for(const struct setup *setup, size_t build, const char *file,
                  const struct crash *crash)
{
    const struct target_config *target = &setup->target;
    char *const *argv = setup->builds[build].items;
    bool is_limited = target->memory_limit_bytes && build == setup->program;
    bool has_subshell = setup->working_folder || is_limited;
    struct text_buffer line = { 0 };
    text_append(&line, "%s", has_subshell ? "(" : "");
    if (setup->working_folder) {
        add_quoted(&line, "cd ", setup->working_folder);
        text_append(&line, " && ");
    }
    if (target->input_path) {
        add_quoted(&line, "cp -- ", file);
        add_quoted(&line, " ", target->input_path);
        text_append(&line, " && ");
    }
    if (is_limited)
        text_append(&line, "ulimit -v %" PRIu64 " && ", target->memory_limit_bytes >> 10);

    add_variables(&line, target, argv[0], crash);
    add_quoted(&line, "", argv[0]);
    bool names_file = target->input_path != NULL;
    while (*++argv) {
        char *word = word_list_fill_in(*argv, target->input_path ? target->input_path : file);
        names_file |= strstr(*argv, "@@") != NULL;
        add_quoted(&line, " ", word);
        free(word);
    }
    if (!names_file)
        add_quoted(&line, " < ", file);
    text_append(&line, "%s", has_subshell ? ")" : "");
    return line.text;
}
