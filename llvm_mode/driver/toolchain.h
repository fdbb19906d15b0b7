/* Which real compiler a command runs, and where the files are that it adds to a build. */
#ifndef MOBFUZZ_DRIVER_TOOLCHAIN_H
#define MOBFUZZ_DRIVER_TOOLCHAIN_H

#include <stdbool.h>

#include "base/error.h"
#include "llvm_mode/driver/settings.h"

/* Paths are owned. */
struct toolchain {
    bool is_gcc;
    bool is_cxx;
    char *compiler;

    char *pass;
    char *runtime;
    char *library_runtime; /* for shared libraries: it exports nothing at all */
    char *harness;
    char *libfuzzer_harness; /* the same, but needs no flag to behave as libFuzzer */
    char *commands;          /* our own folder, where a harness looks for the fuzzer */
    char *headers;           /* the folder with mobfuzz.h */
};

/* The mode comes from the command's name or, under a name such as cc, from the file behind it.
 * The toolchain needs toolchain_free after a failure too. */
bool toolchain_find_compiler(struct toolchain *toolchain, const char *argv0,
                             const struct compiler_settings *settings, struct error *err);

/* True if AFL_CC_COMPILER with this value asks for the compiler that is in use. */
bool toolchain_is_of_family(const struct toolchain *toolchain, const char *family);

/* Looks in AFL_PATH, beside the real executable, and in ../lib/afl from there. */
bool toolchain_find_helpers(struct toolchain *toolchain, const char *argv0,
                            const struct compiler_settings *settings, struct error *err);

/* A pass loaded by another version of clang crashes it or fails obscurely. This says so first. */
bool toolchain_check_clang(const struct toolchain *toolchain, struct error *err);

void toolchain_free(struct toolchain *toolchain);

#endif
