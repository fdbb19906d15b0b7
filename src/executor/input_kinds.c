#include "executor/input_kinds.h"

#include <string.h>

#include "base/file.h"
#include "base/log.h"
#include "base/memory.h"

static bool check_settings(const struct target_config *config, struct error *err)
{
    const char *kind = input_kind_names[config->input_kind];
    bool names_file = config->input_path != NULL;
    for (char *const *argument = config->argv + 1; *argument; argument++)
        names_file |= strstr(*argument, "@@") != NULL;
    if (names_file) {
        error_set(err, "The input cannot go to two places", "--input %s gives it in no file", kind);
        return error_remedy(err, "leave out @@ and -f");
    }
    if (config->uninstrumented || config->qemu) {
        error_set(err, "This kind of input needs our runtime", "--input %s does not go with %s",
                  kind, config->qemu ? "-Q" : "-n");
        return error_remedy(err, "build the program with afl-clang-fast, and leave that out");
    }
    return true;
}

static bool check_program(const struct target_config *config, const struct program *program,
                          struct error *err)
{
    const char *kind = input_kind_names[config->input_kind];
    if (!program->may_take_input_kinds) {
        error_set(err, "This kind of input needs our runtime",
                  "%s was not linked by this afl-clang-fast, so it would ignore --input %s",
                  program->path, kind);
        return error_remedy(err, "make clean && make CC=afl-clang-fast CXX=afl-clang-fast++");
    }
    if (program->is_persistent) {
        error_set(err, "The program is a harness", "%s takes its inputs in a loop of its own",
                  program->path);
        return error_remedy(err, "leave out --input %s", kind);
    }
    return true;
}

static void warn_of_relative_paths(const struct target_config *config)
{
    static bool has_warned;
    for (char *const *argument = config->argv + 1; *argument && !has_warned; argument++) {
        const char *value = strchr(*argument, '=');
        const char *path = **argument == '-' && value ? value + 1 : *argument;
        has_warned = *path != '/' && path_exists(path);
        if (has_warned)
            log_warning("Under --input argv each run starts in an empty folder. If the argument %s "
                        "names a file, give its absolute path.",
                        *argument);
    }
}

static void warn_of_idle_settings(const struct target_config *config)
{
    static bool has_warned;
    if (!has_warned && config->socket && config->input_kind != INPUT_SOCKET)
        log_warning("--socket does nothing without --input socket.");
    if (!has_warned && config->writable && config->input_kind != INPUT_ARGV)
        log_warning("--writable does nothing without --input argv, so all files are writable.");
    has_warned = true;
}

bool input_kind_check(const struct target_config *config, const struct program *program,
                      struct error *err)
{
    warn_of_idle_settings(config);
    if (config->input_kind == INPUT_ARGV)
        warn_of_relative_paths(config);
    return config->input_kind == INPUT_FILE ||
           (check_settings(config, err) && check_program(config, program, err));
}

static const char *or_empty(const char *text)
{
    return text ? text : "";
}

void input_kind_set_variables(struct word_list *variables, const struct target_config *config,
                              const char *scratch_folder)
{
    if (config->input_kind != INPUT_FILE)
        word_list_assign(variables, text_format(INPUT_KIND_VARIABLE "=%s",
                                                input_kind_names[config->input_kind]));
    if (config->input_kind == INPUT_SOCKET && config->socket)
        word_list_assign(variables, text_format(INPUT_SOCKET_VARIABLE "=%s", config->socket));
    if (config->input_kind != INPUT_ARGV)
        return;
    word_list_assign(variables, text_format(INPUT_SCRATCH_VARIABLE "=%s", scratch_folder));
    word_list_assign(variables,
                     text_format(INPUT_WRITABLE_VARIABLE "=%s:%s", or_empty(config->writable),
                                 or_empty(config->report_folder)));
}
