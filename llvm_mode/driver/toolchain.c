#include "llvm_mode/driver/toolchain.h"

#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "base/memory.h"
#include "base/text.h"
#include "llvm_mode/driver/programs.h"

/* The Makefile names the LLVM that the pass is built for. These serve tools that read one file. */
#ifndef LLVM_BIN
#define LLVM_BIN   "/usr/bin"
#define LLVM_MAJOR 0
#endif

static bool is_gcc_family(const char *family)
{
    return family && strncasecmp(family, "gcc", strlen("gcc")) == 0;
}

bool toolchain_is_of_family(const struct toolchain *toolchain, const char *family)
{
    if (toolchain->is_gcc)
        return is_gcc_family(family);
    return !strcasecmp(family, "llvm") || !strcasecmp(family, "lto") ||
           !strcasecmp(family, "clang");
}

static void choose_mode(struct toolchain *toolchain, const char *argv0, const char *family)
{
    char *own_path = program_own_path(argv0);
    const char *called = path_name(argv0);
    const char *name = starts_with(called, "afl-") ? called : path_name(own_path);
    toolchain->is_gcc = starts_with(name, "afl-gcc") || starts_with(name, "afl-g++") ||
                        (is_one_of(name, "afl-cc afl-c++") && is_gcc_family(family));
    toolchain->is_cxx = strstr(name, "++") || strstr(called, "++");
    free(own_path);
}

/* The clang that the pass was built with or, if that has moved, the likeliest one on PATH. */
static char *find_clang(const char *name)
{
    char *candidates[] = { text_format("%s/%s", LLVM_BIN, name),
                           text_format("%s-%d", name, LLVM_MAJOR), text_copy(name) };
    char *found = NULL;
    for (size_t i = 0; i < COUNT_OF(candidates); i++) {
        if (!found)
            found = program_find(candidates[i]);
        free(candidates[i]);
    }
    return found;
}

bool toolchain_find_compiler(struct toolchain *toolchain, const char *argv0,
                             const struct compiler_settings *settings, struct error *err)
{
    choose_mode(toolchain, argv0, settings->family);
    const char *name = toolchain->is_cxx ? settings->cxx_compiler : settings->c_compiler;
    if (name && *name) {
        toolchain->compiler = program_find(name);
    } else if (toolchain->is_gcc) {
        name = toolchain->is_cxx ? "g++" : "gcc";
        toolchain->compiler = program_find(name);
    } else {
        name = toolchain->is_cxx ? "clang++" : "clang";
        toolchain->compiler = find_clang(name);
    }
    if (toolchain->compiler)
        return true;
    error_set(err, "Cannot find the real compiler", "found no other program named '%s'", name);
    return error_remedy(err, "install it, or set %s to the real compiler, without arguments",
                        toolchain->is_cxx ? "AFL_CXX" : "AFL_CC");
}

/* AFL_PATH may still name another AFL's folder. That has an afl-llvm-rt.o, but not this file. */
static bool take_helpers_from(struct toolchain *toolchain, const char *folder)
{
    char *library_runtime = path_join(folder, "afl-llvm-rt-shared.o");
    if (!path_exists(library_runtime)) {
        free(library_runtime);
        return false;
    }
    toolchain->library_runtime = library_runtime;
    toolchain->runtime = path_join(folder, "afl-llvm-rt.o");
    toolchain->pass = path_join(folder, "afl-llvm-pass.so");
    toolchain->harness = path_join(folder, "libAFLDriver.a");
    toolchain->libfuzzer_harness = path_join(folder, "libFuzzingEngine.a");
    toolchain->headers = path_join(folder, "include");
    return true;
}

bool toolchain_find_helpers(struct toolchain *toolchain, const char *argv0,
                            const struct compiler_settings *settings, struct error *err)
{
    char *own_path = program_own_path(argv0);
    const char *beside = toolchain->commands = path_parent(own_path);
    free(own_path);
    if (settings->helper_folder && take_helpers_from(toolchain, settings->helper_folder))
        return true;

    char *installed = path_join(beside, "../lib/afl");
    bool found = take_helpers_from(toolchain, beside) || take_helpers_from(toolchain, installed);
    if (!found) {
        error_set(err, "Cannot find the runtime", "afl-llvm-rt-shared.o is in neither %s nor %s",
                  beside, installed);
        error_remedy(err,
                     "run make in MobFuzz's folder, or set AFL_PATH to the folder with that file");
    }
    free(installed);
    return found;
}

/* The first line that the compiler prints for --version; empty if it prints none. */
static void ask_version(char *compiler, char *line, size_t size)
{
    line[0] = '\0';
    int ends[2];
    if (pipe(ends) != 0)
        return;
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    char *argv[] = { compiler, "--version", NULL };
    pid_t child;
    /* The answer is far smaller than a pipe, so the child can end before we read. */
    if (posix_spawn(&child, compiler, &actions, NULL, argv, environ) == 0)
        waitpid(child, NULL, 0);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);

    ssize_t length = read(ends[0], line, size - 1);
    close(ends[0]);
    line[length > 0 ? length : 0] = '\0';
    line[strcspn(line, "\n")] = '\0';
}

bool toolchain_check_clang(const struct toolchain *toolchain, struct error *err)
{
    if (path_same_file(toolchain->compiler, LLVM_BIN "/clang"))
        return true;

    char line[256];
    ask_version(toolchain->compiler, line, sizeof line);
    const char label[] = "clang version ";
    const char *version = strstr(line, label);
    if (version && strtol(version + strlen(label), NULL, 10) == LLVM_MAJOR)
        return true;
    error_set(err, "Wrong compiler for the LLVM pass", "the pass is for clang %d, but %s is '%s'",
              LLVM_MAJOR, toolchain->compiler, line);
    return error_remedy(err, "unset AFL_CC and AFL_CXX, or rebuild MobFuzz with LLVM_CONFIG set to "
                             "that compiler's llvm-config");
}

void toolchain_free(struct toolchain *toolchain)
{
    free(toolchain->compiler);
    free(toolchain->pass);
    free(toolchain->runtime);
    free(toolchain->library_runtime);
    free(toolchain->harness);
    free(toolchain->libfuzzer_harness);
    free(toolchain->commands);
    free(toolchain->headers);
    *toolchain = (struct toolchain){ 0 };
}
