#include "tools/triage/command.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/shell.h"
#include "executor/word_list.h"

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
        shell_append(line, i == 0 ? "env " : " ", variables.items[i]);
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
        shell_append(&line, "cd ", setup->working_folder);
        text_append(&line, " && ");
    }
    if (target->input_path) {
        shell_append(&line, "cp -- ", file);
        shell_append(&line, " ", target->input_path);
        text_append(&line, " && ");
    }
    if (is_limited)
        text_append(&line, "ulimit -v %" PRIu64 " && ", target->memory_limit_bytes >> 10);

    add_variables(&line, target, argv[0], crash);
    shell_append(&line, "", argv[0]);
    bool names_file = target->input_path != NULL;
    while (*++argv) {
        char *word = word_list_fill_in(*argv, target->input_path ? target->input_path : file);
        names_file |= strstr(*argv, "@@") != NULL;
        shell_append(&line, " ", word);
        free(word);
    }
    if (!names_file)
        shell_append(&line, " < ", file);
    text_append(&line, "%s", has_subshell ? ")" : "");
    return line.text;
}
