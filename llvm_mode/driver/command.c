#include "llvm_mode/driver/command.h"

#include <stdlib.h>

#include "base/memory.h"
#include "llvm_mode/driver/harness.h"
#include "llvm_mode/driver/macros.h"

static void add_sanitizers(struct arguments *command, const struct compiler_settings *settings)
{
    if (settings->asan)
        arguments_add(command, "-fsanitize=address");
    if (settings->msan)
        arguments_add(command, "-fsanitize=memory");
    if (settings->tsan)
        arguments_add(command, "-fsanitize=thread");
    if (settings->lsan)
        arguments_add(command, "-fsanitize=leak");
    /* Left to itself, this one prints a report and carries on, which no fuzzer would notice. */
    if (settings->ubsan)
        ARGUMENTS_ADD(command, "-fsanitize=undefined", "-fsanitize-undefined-trap-on-error");
    if (settings->cfisan)
        ARGUMENTS_ADD(command, "-fsanitize=cfi", "-flto", "-fvisibility=hidden");
}

/* Inlined, these comparisons would be invisible to the pass and to libtokencap. */
static void keep_comparison_calls(struct arguments *command)
{
    ARGUMENTS_ADD(command, "-fno-builtin-memcmp", "-fno-builtin-bcmp", "-fno-builtin-strcmp",
                  "-fno-builtin-strncmp", "-fno-builtin-strcasecmp", "-fno-builtin-strncasecmp",
                  "-fno-builtin-strstr", "-fno-builtin-strcasestr");
}

static void add_instrumentation(struct arguments *command, const struct toolchain *toolchain)
{
    if (toolchain->is_gcc) {
        arguments_add(command, "-fsanitize-coverage=trace-pc,trace-cmp");
        return;
    }
    char *flag = text_format("-fpass-plugin=%s", toolchain->pass);
    arguments_add(command, flag);
    free(flag);
    /* clang heeds no_sanitize("coverage") only if some coverage is on. Alone, this one adds none.
     */
    ARGUMENTS_ADD(command, "-Xclang", "-fsanitize-coverage-trace-cmp");
}

static void add_compile_flags(struct arguments *command, const struct request *request,
                              const struct compiler_settings *settings,
                              const struct toolchain *toolchain)
{
    add_instrumentation(command, toolchain);
    if (!settings->dont_optimize) {
        arguments_add(command, "-g");
        if (!request->sets_optimization)
            arguments_add(command, "-O3");
    }
    if (settings->no_builtin || !toolchain->is_gcc)
        keep_comparison_calls(command);
    if (settings->harden)
        arguments_add(command, "-fstack-protector-all");
}

/* A fortified call goes to a function that the sanitizers do not watch. */
static void add_fortify_flags(struct arguments *command, const struct request *request,
                              const struct compiler_settings *settings)
{
    if (settings->asan || settings->msan)
        arguments_add(command, "-U_FORTIFY_SOURCE");
    else if (settings->harden && !request->sets_fortify)
        ARGUMENTS_ADD(command, "-U_FORTIFY_SOURCE", "-D_FORTIFY_SOURCE=2");
}

/* Files go through -Xlinker, which an earlier -x does not apply to. */
static void add_link_inputs(struct arguments *command, const struct request *request,
                            const struct compiler_settings *settings,
                            const struct toolchain *toolchain)
{
    harness_add_link_inputs(command, request, settings, toolchain);
    /* Beside ASan, -fsanitize=leak leaves no trace of its own in the program. */
    if (settings->lsan || request->wants_leaks)
        arguments_add(command, "-Wl,--defsym=__mobfuzz_linked_for_leaks=__mobfuzz_scratch");
    if (request->names_runtime)
        return;
    /* Tells the runtime to register the hooks' counters before the fork server starts. */
    if (toolchain->is_gcc)
        arguments_add(command, "-Wl,--defsym=__mobfuzz_linked_by_gcc=__mobfuzz_scratch");
    ARGUMENTS_ADD(command, "-Xlinker",
                  request->shared ? toolchain->library_runtime : toolchain->runtime);
    if (request->without_libc)
        arguments_add(command, "-lc");
}

/* clang warns of a flag that no step uses. It must do so for the user's, and never for ours. */
static void begin_own_flags(struct arguments *command, const struct toolchain *toolchain)
{
    if (!toolchain->is_gcc)
        arguments_add(command, "--start-no-unused-arguments");
}

static void end_own_flags(struct arguments *command, const struct toolchain *toolchain)
{
    if (!toolchain->is_gcc)
        arguments_add(command, "--end-no-unused-arguments");
}

void command_compose(struct arguments *command, const struct request *request,
                     const struct compiler_settings *settings, const struct toolchain *toolchain)
{
    begin_own_flags(command, toolchain);
    add_sanitizers(command, settings);
    if (request->reads_source)
        macros_define(command, toolchain->is_gcc);
    if (request->reads_source)
        ARGUMENTS_ADD(command, "-idirafter", toolchain->headers);
    if (request->reads_source && settings->lsan)
        macros_define_leak_checks(command);
    if (request->compiles)
        add_compile_flags(command, request, settings, toolchain);
    end_own_flags(command, toolchain);

    arguments_append(command, &request->arguments);

    begin_own_flags(command, toolchain);
    if (request->compiles)
        add_fortify_flags(command, request, settings);
    if (request->links)
        add_link_inputs(command, request, settings, toolchain);
    end_own_flags(command, toolchain);
}

static void add_lists(struct arguments *command, const char *kind, const struct path_list *lists)
{
    for (size_t i = 0; i < lists->count; i++) {
        char *flag = text_format("-fsanitize-coverage-%s=%s", kind, lists->paths[i]);
        ARGUMENTS_ADD(command, "--start-no-unused-arguments", flag, "--end-no-unused-arguments");
        free(flag);
    }
}

void command_add_coverage_lists(struct arguments *command, const struct compiler_settings *settings)
{
    add_lists(command, "allowlist", &settings->clang_allow_lists);
    add_lists(command, "ignorelist", &settings->clang_ignore_lists);
}
