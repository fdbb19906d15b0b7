#include "tools/triage/command.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/memory.h"
#include "base/shell.h"
#include "base/text.h"
#include "executor/environment.h"
#include "executor/word_list.h"
#include "report/words.h"
#include "tools/running/helper.h"

/* Every version of AFL++'s driver for libFuzzer harnesses has this name in it. */
#define HARNESS_DRIVER_MARK "AFL_DRIVER_DONT_DEFER"

static void add_option(struct word_list *variables, const char *name, const char *option)
{
    const char *earlier = word_list_value(variables, name);
    word_list_assign(variables,
                     text_format("%s=%s%s%s", name, earlier, *earlier ? ":" : "", option));
}

/* With these, the program's runtime takes standard input as that kind. */
static void name_input_kind(struct word_list *variables, const struct target_config *target)
{
    if (target->input_kind != INPUT_FILE)
        word_list_add(variables,
                      text_format(INPUT_KIND_VARIABLE "=%s", input_kind_names[target->input_kind]));
    if (target->socket)
        word_list_add(variables, text_format(INPUT_SOCKET_VARIABLE "=%s", target->socket));
    if (target->writable)
        word_list_add(variables, text_format(INPUT_WRITABLE_VARIABLE "=%s", target->writable));
}

static void name_heap_guard(struct word_list *variables)
{
    char *library = path_of_own_library(GUARD_LIBRARY);
    if (library)
        environment_guard_heap(variables, library);
    free(library);
}

/* Fuzzers are often given options that save time by leaving out most of the report. */
static void add_inherited(struct word_list *variables, const char *name)
{
    char *options = text_copy(getenv(name) ? getenv(name) : "");
    for (char *rest = options; rest;) {
        const char *option = strsep(&rest, ":");
        if (*option && !starts_with(option, "symbolize=") && !starts_with(option, "handle_") &&
            !starts_with(option, "malloc_context_size="))
            add_option(variables, name, option);
    }
    free(options);
}

/* The reader's shell has neither the user's options nor those that the executor adds. */
static void choose_variables(struct word_list *variables, const struct setup *setup,
                             const struct crash *crash)
{
    static const char *const names[] = { SANITIZER_VARIABLES };
    struct error ignored;
    for (size_t i = 0; i < COUNT_OF(names) && (crash->has_sanitizer || crash->is_recoverable); i++)
        add_inherited(variables, names[i]);
    if (setup->target.environment)
        word_list_assign_words(variables, setup->target.environment, &ignored);
    if (setup->target.preload)
        word_list_add(variables, text_format("LD_PRELOAD=%s", setup->target.preload));
    if (target_guards_heap(&setup->target) && !crash->has_sanitizer)
        name_heap_guard(variables);
    name_input_kind(variables, &setup->target);
    if (crash->is_recoverable)
        add_option(variables, "UBSAN_OPTIONS", "halt_on_error=1");
    if (crash->was_denied_memory)
        add_option(variables, "ASAN_OPTIONS", "allocator_may_return_null=1");
    if (crash->has_sanitizer && crash_is(crash, KIND_OUT_OF_MEMORY))
        add_option(
            variables, "ASAN_OPTIONS",
            words_format("hard_rss_limit_mb=%" PRIu64, setup_resident_limit(setup) >> 20).text);
}

static void add_variables(struct text_buffer *line, const struct setup *setup, const char *program,
                          const struct crash *crash)
{
    struct word_list variables = { 0 };
    choose_variables(&variables, setup, crash);
    for (size_t i = 0; i < variables.count; i++)
        shell_append(line, i == 0 ? "env " : " ", variables.items[i]);
    text_append(line, "%s", variables.count > 0 ? " " : "");
    /* env would take such a path for one more variable. */
    if (variables.count > 0 && strchr(program, '='))
        text_append(line, "sh -c 'exec \"$@\"' sh ");
    word_list_free(&variables);
}

/* Outside a fuzzer, that driver runs the files that it is given, and reads no standard input. */
static bool wants_file_name(const char *program)
{
    char *rest = helper_search_program(program, HARNESS_DRIVER_MARK);
    bool wants = rest != NULL;
    free(rest);
    return wants;
}

/* A blow-up must not take the reader's machine with it. A sanitizer has a limit of its own. */
static uint64_t address_space_bytes(const struct setup *setup, size_t build,
                                    const struct crash *crash)
{
    if (setup->target.memory_limit_bytes && build == setup->program)
        return setup->target.memory_limit_bytes;
    bool is_greedy = crash_is(crash, KIND_OUT_OF_MEMORY) && !crash->has_sanitizer;
    return is_greedy ? setup_resident_limit(setup) : 0;
}

char *command_for(const struct setup *setup, size_t build, const char *file,
                  const struct crash *crash)
{
    const struct target_config *target = &setup->target;
    char *const *argv = setup->builds[build].items;
    uint64_t limit_bytes = address_space_bytes(setup, build, crash);
    bool has_subshell = setup->working_folder || limit_bytes;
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
    if (limit_bytes)
        text_append(&line, "ulimit -v %" PRIu64 " && ", limit_bytes >> 10);
    if (crash_family(crash) == FAMILY_HANG && !crash_is(crash, KIND_SLOW))
        text_append(&line, "timeout %g ", setup_endless_ms(setup) / 1000.0);

    add_variables(&line, setup, argv[0], crash);
    shell_append(&line, "", argv[0]);
    bool names_file = target->input_path != NULL;
    while (*++argv) {
        char *word = word_list_fill_in(*argv, target->input_path ? target->input_path : file);
        names_file |= strstr(*argv, "@@") != NULL;
        shell_append(&line, " ", word);
        free(word);
    }
    if (!names_file)
        shell_append(&line, wants_file_name(setup->builds[build].items[0]) ? " " : " < ", file);
    text_append(&line, "%s", has_subshell ? ")" : "");
    return line.text;
}
