/* The compiler commands' own settings. Each is a variable, as in AFL, and also a --mobfuzz- flag,
 * so that one build can give its targets different ones. A flag wins over its variable. */
#ifndef MOBFUZZ_DRIVER_SETTINGS_H
#define MOBFUZZ_DRIVER_SETTINGS_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#include "base/error.h"
#include "base/options.h"
#include "llvm_mode/driver/arguments.h"

/* Text that was not given is NULL. */
struct compiler_settings {
    const char *c_compiler;
    const char *cxx_compiler;
    const char *helper_folder;
    const char *family; /* for afl-cc, in AFL++'s words: LLVM, GCC_PLUGIN and the like */

    bool asan;
    bool msan;
    bool ubsan;
    bool tsan;
    bool lsan;
    bool cfisan;
    bool harden;
    bool no_builtin;
    bool dont_optimize;
    bool plain;
    bool always_libfuzzer;
    bool quiet;
    bool help;

    uint32_t instrument_percent;
    const char *counters;
    bool counts_all_blocks;
    const char *allow_list;
    const char *deny_list;
    struct path_list clang_allow_lists;
    struct path_list clang_ignore_lists;

    char *notices; /* lines about variables that do nothing here; the caller frees it */
};

/* Reads the environment and our flags, which follow a program name. The settings point into both.
 */
bool compiler_settings_read(struct compiler_settings *settings, const struct arguments *flags,
                            struct error *err);

/* Sets the variables that the LLVM pass reads. */
void compiler_settings_export(const struct compiler_settings *settings);

void compiler_settings_print_help(const char *command_name, const char *form, FILE *out);

#endif
