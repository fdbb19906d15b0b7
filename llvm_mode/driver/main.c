/* afl-clang-fast, afl-gcc, afl-cc and all their other names: one program that adds instrumentation
 * to a compiler's command line and then becomes that compiler. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/error.h"
#include "base/file.h"
#include "base/memory.h"
#include "base/text.h"
#include "llvm_mode/driver/cache.h"
#include "llvm_mode/driver/checks.h"
#include "llvm_mode/driver/command.h"

#define OWN_FLAG_PREFIX "--mobfuzz-"

/* How flags begin that are settings of ours, under our name or another compiler's. */
static const struct own_flag {
    const char *start;
    const char *own_start;
} own_flags[] = {
    { OWN_FLAG_PREFIX, OWN_FLAG_PREFIX },
    { "--afl-noopt", "--mobfuzz-noopt" },
    { "--afl-", "--mobfuzz-compiler=" },
    { "-fsanitize-coverage-allowlist=", "--mobfuzz-coverage-allowlist=" },
    { "-fsanitize-coverage-ignorelist=", "--mobfuzz-coverage-ignorelist=" },
    { "-fsanitize-coverage-whitelist=", "--mobfuzz-coverage-allowlist=" },
    { "-fsanitize-coverage-blacklist=", "--mobfuzz-coverage-ignorelist=" },
    { "-fsanitize-coverage-blocklist=", "--mobfuzz-coverage-ignorelist=" },
};

struct invocation {
    struct arguments own_flags;
    struct arguments compiler_arguments;
    struct request request;
    struct compiler_settings settings;
    struct toolchain toolchain;
    struct arguments command;
};

/* Our flags are single words, so no knowledge of the compiler's is needed to pick them out. */
static void take_argument(struct invocation *call, const char *argument)
{
    for (const struct own_flag *flag = own_flags; flag < own_flags + COUNT_OF(own_flags); flag++) {
        if (starts_with(argument, flag->start)) {
            char *own = text_format("%s%s", flag->own_start, argument + strlen(flag->start));
            arguments_add(&call->own_flags, own);
            free(own);
            return;
        }
    }
    arguments_add(&call->compiler_arguments, argument);
}

static void split_arguments(struct invocation *call, char **argv)
{
    struct arguments all = { 0 };
    for (char **argument = argv + 1; *argument; argument++)
        arguments_add_expanded(&all, *argument);
    arguments_add(&call->own_flags, argv[0]);
    for (size_t i = 0; i < all.count; i++)
        take_argument(call, all.items[i]);
    arguments_free(&all);
}

static bool compose_instrumented(struct invocation *call, struct error *err)
{
    if (!checks_refuse_conflicts(&call->request, &call->settings, &call->toolchain, err))
        return false;
    if (!call->toolchain.is_gcc && !toolchain_check_clang(&call->toolchain, err))
        return false;
    checks_print_notices(&call->request, &call->settings, &call->toolchain);
    compiler_settings_export(&call->settings);
    command_compose(&call->command, &call->request, &call->settings, &call->toolchain);
    return true;
}

static bool compose(struct invocation *call, const char *argv0, struct error *err)
{
    if (!toolchain_find_compiler(&call->toolchain, argv0, &call->settings, err))
        return false;
    arguments_add(&call->command, call->toolchain.compiler);

    bool has_work = call->request.reads_source || call->request.links;
    if (has_work && !toolchain_find_helpers(&call->toolchain, argv0, &call->settings, err))
        return false;
    if (!has_work || call->settings.plain)
        arguments_append(&call->command, &call->compiler_arguments);
    else if (!compose_instrumented(call, err))
        return false;

    if (call->request.compiles && !call->toolchain.is_gcc)
        command_add_coverage_lists(&call->command, &call->settings);
    if (has_work)
        cache_reveal_settings(&call->command, &call->request, &call->settings, &call->toolchain);
    arguments_fit_for_exec(&call->command);
    return true;
}

/* Stands for the --help=FORM of the other commands. */
#define HELP_FORM_FLAG "--mobfuzz-help="

/* Returns only after help or an error. */
static int run(struct invocation *call, int argc, char **argv)
{
    struct error err;
    if (argc == 2 && starts_with(argv[1], HELP_FORM_FLAG)) {
        compiler_settings_print_help(path_name(argv[0]), argv[1] + strlen(HELP_FORM_FLAG), stdout);
        return EXIT_SUCCESS;
    }
    split_arguments(call, argv);
    call->request = request_from_command_line(&call->compiler_arguments);
    if (!compiler_settings_read(&call->settings, &call->own_flags, &err))
        return error_report(&err);
    if (argc == 1 || call->settings.help) {
        compiler_settings_print_help(path_name(argv[0]), "", stdout);
        return argc == 1 ? EXIT_FAILURE : EXIT_SUCCESS;
    }
    if (!compose(call, argv[0], &err))
        return error_report(&err);

    execv(call->command.items[0], call->command.items);
    error_from_errno(&err, "Cannot run the real compiler", "run %s", call->command.items[0]);
    return error_report(&err);
}

int main(int argc, char **argv)
{
    struct invocation call = { 0 };
    int status = run(&call, argc, argv);
    arguments_free(&call.command);
    toolchain_free(&call.toolchain);
    free(call.settings.notices);
    arguments_free(&call.request.arguments);
    arguments_free(&call.compiler_arguments);
    arguments_free(&call.own_flags);
    return status;
}
